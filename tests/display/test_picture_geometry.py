"""Pictures in a browser: nothing overlaps or is clipped, words are in order, and themes are respected."""

import itertools
import random

import pytest
from annotators import TREES
from browsers import browser_program
from playwright.sync_api import sync_playwright

import wordkin
from wordkin import Document, Tree

WORDS = [
    *["a", ".", "(", "WWWWWWWW", "mmmmmmmmmm", "illicit", "2019", "%@%@%", "<script>", "a\x00b", "🐈🐈🐈"],
    *["Donaudampfschifffahrtsgesellschaftskapitän", "Tie\u0302\u0301ng", "ЖЮЩШМ", "защищающимися", "λόγος"],
    *["שָׁלוֹם", "וכשבממשלותיהם", "مستشفى", "فسيكفيكهم", "س", "ب15", "東京都庁舎", "한국어", "ｆｕｌｌ"],
    *["हिन्दी", "தமிழ்நாடு", "മലയാളം", "น้ำที่", "ኢትዮጵያ", "မြန်မာ", "საქართველო"],
]
HEBREW = ["Google", "פתחה", "משרד", "ב", "New", "York", "בשנת", "2019", "."]
HEBREW_FROM_LEFT = [8, 7, 6, 4, 5, 3, 2, 1, 0]

# A text's own box is turned with it, so boxes are compared in the frame of the first.
FAULTS = """() => {
  const faults = [];
  for (const svg of document.querySelectorAll("svg")) {
    const frame = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll("text")].filter(text => text.textContent);
    const middle = box => ({x: box.x, y: box.y + box.height / 2 - 6, width: box.width, height: 12});
    const corners = text => {
      const {x, y, width, height} = middle(text.getBBox());
      return [[x, y], [x + width, y], [x, y + height], [x + width, y + height]]
        .map(corner => new DOMPoint(...corner).matrixTransform(text.getScreenCTM()));
    };
    const touches = (text, points) => {
      const box = middle(text.getBBox());
      const own = points.map(point => point.matrixTransform(text.getScreenCTM().inverse()));
      const xs = own.map(point => point.x), ys = own.map(point => point.y);
      return Math.min(...xs) < box.x + box.width && Math.max(...xs) > box.x
        && Math.min(...ys) < box.y + box.height && Math.max(...ys) > box.y;
    };
    for (const [place, text] of texts.entries()) {
      const own = corners(text);
      if (own.some(({x, y}) => x < frame.left || x > frame.right || y < frame.top || y > frame.bottom))
        faults.push(`clipped: ${text.textContent}`);
      for (const other of texts.slice(0, place))
        if (touches(other, own) && touches(text, corners(other)))
          faults.push(`overlap: ${text.textContent} ${other.textContent}`);
    }
    const boxes = texts.filter(text => !text.hasAttribute("transform")).map(t => [t, middle(t.getBBox())]);
    for (const path of svg.querySelectorAll("g > path[stroke]")) {
      for (let length = 0; length < path.getTotalLength(); length += 11) {
        const {x, y} = path.getPointAtLength(length);
        for (const [text, box] of boxes)
          if (x > box.x && x < box.x + box.width && y > box.y && y < box.y + box.height)
            faults.push(`struck through: ${text.textContent}`);
      }
    }
  }
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page is too wide");
  return faults;
}"""
# With no font for a script, a browser draws a box for each character, even for a mark that takes no room.
LACKS_THAI = """() => {
  const canvas = document.createElement("canvas").getContext("2d");
  return canvas.measureText("น้").width > canvas.measureText("น").width;
}"""
LEFTS = "elements => elements.map(each => each.getBoundingClientRect().left)"


@pytest.fixture(scope="module")
def browser():
    program = browser_program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """This is as narrow as a phone. The test fails if it has an error or requests anything but a file."""
    faults = []
    with browser.new_context(viewport={"width": 390, "height": 700}, offline=True) as context:
        page = context.new_page()
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))
        yield page
    assert faults == []


def show(page, *results, around=""):
    page.set_content(f"<!DOCTYPE html>{around}" + "".join(result._repr_html_() for result in results))


def from_left(lefts):
    return sorted(range(len(lefts)), key=lefts.__getitem__)


def random_document(rng):
    """Its heads are arbitrary, so arcs cross, and there may be several roots or none."""
    words = rng.choices(WORDS, k=rng.randint(1, 9))
    heads = [
        rng.choice([None, *(head for head in range(len(words) + 1) if head != own)]) for own in range(1, 10)
    ]
    columns = {name: [rng.choices([*WORDS, *["x"] * 30], k=len(words))] for name in ("upos", "relation")}
    return Document([words], head=[heads[: len(words)]], **columns)


def random_tree(rng, depth):
    children = (random_tree(rng, depth - 1) if rng.random() < depth / 3 else rng.choice(WORDS) for _ in "abc")
    meaning = " ".join(rng.choices(WORDS, k=rng.choice([0, 0, 1, 12]))) or None
    children = tuple(itertools.islice(children, rng.randint(0, 3)))
    return Tree(rng.choice(WORDS), children, meaning, rng.choice([None, ">B"]))


@pytest.mark.parametrize("font", ["Helvetica", "DejaVu Sans", "Noto Sans"])
def test_nothing_overlaps_or_is_clipped(page, font):
    if page.evaluate(LACKS_THAI):
        pytest.skip("there is no font for some of the scripts; install Noto's")
    rng = random.Random(font)
    aligner = wordkin.train_aligner([(WORDS, WORDS)] * 2, as_is=True)
    results = [random_document(rng) for _ in range(15)] + [random_tree(rng, 3) for _ in range(8)]
    results += [aligner.draw(rng.sample(WORDS, 10), rng.sample(WORDS, 10)) for _ in range(3)]
    results += [Document([[word, word]], head=[[0, 1]]) for word in WORDS]
    results += [wordkin.read_document(TREES), wordkin.cluster([WORDS], 3, as_is=True)]
    results += [Document([["x" * 300, *WORDS]], upos=[["y" * 300, *WORDS]]), Document([["x" * 300]])]
    show(page, *results, around=f"<style>svg {{ font-family: '{font}' }}</style>")
    assert page.evaluate(FAULTS) == []


def test_the_search_for_faults_finds_them(page):
    show(
        page,
        Document([WORDS[:6]], head=[[0, 1, 1, 1, 1, 1]]),
        around="<style>text { font-size: 60px }</style>",
    )
    assert {fault.split(":")[0] for fault in page.evaluate(FAULTS)} >= {"overlap", "clipped"}


def test_each_arrow_goes_from_the_head_to_its_dependent(page):
    heads = [2, 0, 5, 2, None, 3, 4, 2, 7]
    show(page, Document([HEBREW], head=[heads], relation=[list("012345678")]))
    ends = page.evaluate("""() => {
      const words = [...document.querySelectorAll(".wk-node text")];
      const away = (word, x) => Math.abs(word.getAttribute("x") - x);
      const nearest = ({x}) => words.toSorted((a, b) => away(a, x) - away(b, x))[0].textContent;
      const arcs = [...document.querySelectorAll(".wk-arc")];
      return Object.fromEntries(arcs.map(({children: [line, tip, label]}) =>
        [label.textContent, [nearest(line.getPointAtLength(0)), nearest(tip.getPointAtLength(0))]]));
    }""")
    given = [(place, head) for place, head in enumerate(heads) if head is not None]
    assert ends == {str(place): [HEBREW[head - 1 if head else place], HEBREW[place]] for place, head in given}


def test_right_to_left_words_stand_as_the_browser_sets_their_text(page):
    page.set_viewport_size({"width": 1200, "height": 700})
    page.set_content("<p dir=rtl>" + " ".join(f"<span>{word}</span>" for word in HEBREW))
    assert from_left(page.locator("span").evaluate_all(LEFTS)) == HEBREW_FROM_LEFT
    entities = [["B-ORG", "O", "O", "O", "B-LOC", "I-LOC", "O", "B-DATE", "O"]]
    show(
        page, Document([HEBREW], upos=[["X"] * 9], entity=entities), Document([HEBREW], head=[[0] + [1] * 8])
    )
    assert from_left(page.locator(".wk-word").evaluate_all(LEFTS)) == HEBREW_FROM_LEFT
    assert from_left(page.locator("mark").evaluate_all(LEFTS)) == [2, 1, 0]
    drawn = page.locator(".wk-node text")
    texts, lefts = drawn.all_text_contents(), drawn.evaluate_all(LEFTS)
    assert [HEBREW.index(texts[place]) for place in from_left(lefts)] == HEBREW_FROM_LEFT

    show(page, Tree("S", (Tree("X", tuple(HEBREW[:4])), Tree("Y", tuple(HEBREW[4:6])), *HEBREW[6:])))
    drawn = page.locator(".wk-leaf text")
    texts, lefts = drawn.all_text_contents(), drawn.evaluate_all(LEFTS)
    assert [HEBREW.index(texts[place]) for place in from_left(lefts)] == HEBREW_FROM_LEFT


def test_a_wide_right_to_left_tree_opens_at_its_first_word(page):
    show(page, Document([["ראשון", *["עוד"] * 30]], head=[[0] + [1] * 30]))
    assert 0 < page.locator("text", has_text="ראשון").bounding_box()["x"] < 390


def test_a_formula_keeps_its_order_with_hebrew_names(page):
    show(page, Tree("S", ("x",), wordkin.read_term("אוהב(דני,רותי)")))
    lefts = page.locator("text", has_text="דני").evaluate(
        "text => ['אוהב', 'דני', 'רותי'].map(name => text.getExtentOfChar(text.textContent.indexOf(name)).x)"
    )
    assert lefts == sorted(lefts)


@pytest.mark.parametrize(("ink", "paper"), [("rgb(0, 0, 0)", "white"), ("rgb(230, 230, 230)", "#111")])
def test_text_takes_the_themes_colour_and_no_style_leaks(page, ink, paper):
    outside = (
        '<div id=outside><p class="wk-text"><mark>a</mark><table><tr><th>b<td>c</table><svg></svg></div>'
    )
    around = f"<body style='color: {ink}; background: {paper}'>{outside}"
    styles = """elements => elements.map(each => getComputedStyle(each)).map(style =>
        [...style].filter(name => !/height|block-size|origin/.test(name)).map(name => style[name]))"""
    show(page, around=around)
    before = page.locator("body, #outside *").evaluate_all(styles)
    document = wordkin.read_document(TREES).select([0]).with_columns(entity=[["O", "B-X", "O", "O"]])
    scores = wordkin.train_tagger(TREES).evaluate([[("zzz", "X"), ("cat", "NOUN")]], errors=True, as_is=True)
    show(page, document, scores, Tree("S", ("x",), "m"), wordkin.Alignment([(0, 0)], [1.0], 0), around=around)
    assert page.locator("body, #outside *").evaluate_all(styles) == before
    colours = page.locator(".wordkin :is(text, circle, p, mark, td, th, caption)").evaluate_all(
        "all => all.map(each => getComputedStyle(each)[each instanceof SVGElement ? 'fill' : 'color'])"
    )
    assert set(colours) == {ink}


@pytest.mark.parametrize("name", ["trees.html", "trees.svg"])
def test_a_file_opens_offline(page, tmp_path, name):
    wordkin.draw(wordkin.read_document(TREES), limit=3).save(tmp_path / name)
    page.goto((tmp_path / name).as_uri())
    assert page.locator(".wk-arc").count() == wordkin.read_document(TREES).select(slice(3)).word_count
