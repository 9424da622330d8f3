// Showing, in every view, the word or class that the address names.

const views = [new Tree(), new ClassPanel(), ...(text ? [new HeatMap()] : [])];
new Search();
keepFocusInView();
ignoreDoubleClicks();
followAddress((selection) => views.forEach((view) => view.show(selection)));
