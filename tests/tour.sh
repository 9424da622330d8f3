#!/usr/bin/env bash
# One job of each command of the wordkin on the PATH. Run it in an empty folder.
set -euo pipefail

# expect TEXT ARGUMENT...: the command succeeds, and prints the text.
expect() {
    local text=$1 output
    shift
    echo "wordkin $*"
    output=$(wordkin "$@")
    [[ $output == *"$text"* ]] || { echo "expected '$text' in: ${output:0:500}" >&2; exit 1; }
}

# Two first runs at once fill the same kernel cache.
wordkin demo first --quiet >first.out &
first=$!
expect "classes" demo second --quiet
wait "$first"
cmp first/wordkin-demo.tsv second/wordkin-demo.tsv
wordkin compile --quiet
head -n 2000 first/wordkin-demo.txt >text

expect '"bigrams"' count text -o counts --memory 1G --json -q
expect '"classes": 20' cluster counts -c 20 -o classes --checkpoint checkpoint --json -q
expect "the" classes show classes the
expect "perplexity" classes score classes text --json
expect $'\tthe\t' classes cut classes text -c 5 --format paths -q
expect "<unk>" classes apply classes -q <<<"the zyzzyva"
expect "zyzzyva" classes extend classes - -q <<<"the zyzzyva is"
expect "</html>" classes report classes text -o - -q
expect '"words"' vectors build text -o vectors --json -q
expect "0." vectors near vectors the
expect $'the\t' compat clustercat --in text -c 10 --quiet
wordkin compat wcluster --text text --c 10 --output_dir brown
grep -q $'\tthe\t' brown/paths
wordkin compat install tools
tools/mkcls -c10 -ptext -Vmkcls.classes opt
grep -q $'^the\t' mkcls.classes

expect "perplexity" lm train text --order 3 --classes classes -o mixture --json -q
expect "perplexity" lm eval mixture text --json -q
expect "-" lm predict mixture text -q
expect "the" lm sample mixture --prompt the -q
wordkin lm train text --order 2 -o bigrams -q
expect '\2-grams:' lm export bigrams -q
expect "weight" lm mix mixture bigrams --dev text -o both -q
expect '\2-grams:' lm export both --approximate -q

for _ in {1..8}; do printf '1\tcats\t_\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\tnap\t_\tVERB\t_\t_\t0\troot\t_\t_\n\n'; done >trees.conllu
wordkin tag train trees.conllu -o tagger -q
expect "NOUN" tag predict tagger -q <<<"cats nap"
expect "100" tag eval tagger trees.conllu -q
expect "NOUN" tag explain tagger "cats nap" -q
wordkin parse train trees.conllu -o parser -q
expect "nsubj" parse predict parser -q <<<"cats nap"
expect "100" parse eval parser trees.conllu -q
wordkin annotate train trees.conllu -o annotator -q
expect "nsubj" annotate predict annotator -q <<<"cats nap"
expect "<svg" annotate predict annotator --format html -q <<<"cats nap"
expect '"las"' annotate eval annotator trees.conllu --json -q
expect "Cats nap ." tokenize -q <<<"Cats nap. Dogs bark."
expect "cats nap" tokenize --tokenizer annotator -q <<<"cats nap"
expect '"tokens": 2' count - --tokenizer annotator -o split.counts --json -q <<<"cats nap"

printf 'good\ta fine film\nbad\tfar too long\n' >reviews.tsv
wordkin classify train reviews.tsv -o classifier -q
expect "good" classify predict classifier -q <<<"fine"
expect "100" classify eval classifier reviews.tsv -q
expect "fine" classify explain classifier -q
expect '"id": 1, "label": "good"' classify predict classifier --field text -q <<<'{"text": "fine", "id": 1}'

printf 'the fox ||| a róka\nthe cat ||| a macska\nfox ||| róka\n' >bitext
wordkin align train bitext -o aligner --links links -q
expect "0-0 1-1" align predict aligner bitext -q
expect "0-0" compat fast_align -i bitext -d -o -v
expect "0-0 1-1" compat atools -i links -j links -c union
expect "AER" align eval aligner bitext links -q
expect "róka" align lexicon aligner -q
for a in $(seq 11 22); do for b in $(seq 31 42); do echo "a$a b$b ||| x$((a + 40)) y$((b + 40))"; done; done >grid.bitext
expect "a11 b31" align filter grid.bitext -q
expect "0-0 1-1" align symmetrize links links -q
expect "fox ||| róka" align phrases bitext links -q
expect '"agreement"' align classes bitext -c 2 --source-output en.tsv --target-output hu.tsv --json -q
echo "S -> <fox/róka the/a>" >grammar.itg
expect "0-1 1-0" align biparse grammar.itg -q <<<"fox the ||| a róka"

printf 'cats nap ||| macskák alszanak\ncats ||| macskák\nnap ||| alszanak\n' >translations
wordkin transfer parser translations -o transferred -q
expect "nsubj" parse predict transferred -q <<<"macskák alszanak"

wordkin meaning examples pond -q
expect "swim(gilly)" meaning reduce '(\P.P(gilly))(\x.swim(x))'
expect "true" meaning check pond/pond.val 'exists x.swim(x)'
for grammar in fcfg tag ccg; do
    expect "goldfish(" meaning parse "pond/pond.$grammar" -s "Gilly swallowed a goldfish"
done
