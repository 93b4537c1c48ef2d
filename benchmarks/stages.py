"""Everything else that users call."""

import gzip
import json
import tempfile
from pathlib import Path

import numpy as np
from timing import command, heading, row, timed

import pamkit


def _split(corpus):
    order = np.random.default_rng(0).permutation(len(corpus))
    return corpus.subset(order[len(order) // 5 :], prune=True), corpus.subset(
        order[: len(order) // 5]
    )


def stages(corpus, arguments):
    """Each stage of an hPAM2 at 10 x 20, from Python and from the command line, on all cores."""
    source = arguments.corpus
    pamkit.fit("hpam2", corpus[:200], 30).evaluate(corpus[200:220])  # load the compiled code
    with tempfile.TemporaryDirectory() as folder:
        saved, page, table = (Path(folder, name) for name in ("m.pamkit", "m.html", "m.csv"))
        heading("stage", "Python, s", "command, s")

        def stage(name, function, *given, line=(), **options):
            seconds, result = timed(function, *given, **options)
            row(name, f"{seconds:.3f}", f"{command(*line):.2f}" if line else "")
            return result

        row("`--help`", "", f"{command('--help'):.2f}")
        stage("read and tokenise", pamkit.Corpus.read, source)
        chain = stage("start", pamkit.Chain, "hpam2", corpus, threads=None)
        chain.sweep(10)
        stage("one update of the priors and the trace", chain._between_sweeps)
        stage("average the proportions", chain.model)
        model = stage(
            "fit, 1,000 sweeps",
            pamkit.fit,
            "hpam2",
            corpus,
            line=("fit", "hpam2", source, "-o", saved),
        )
        stage("save", model.save, saved)
        model = stage("load", pamkit.load, saved, line=("topics", saved))
        stage(
            "transform all", model.transform, corpus, line=("transform", saved, source, "-o", table)
        )
        stage("evaluate on all", model.evaluate, corpus, line=("evaluate", saved, source))
        stage("report", model.report, page, corpus, line=("report", saved, source, "-o", page))


def _tomotopy_model(documents, sweeps, workers):
    import tomotopy

    model = tomotopy.HPAModel(k1=10, k2=20, seed=0)
    for words in filter(None, documents):
        model.add_doc(words)
    model.optim_interval = 10
    model.train(sweeps, workers=workers)
    return model


def transform(corpus, arguments):
    """`transform` against tomotopy's `infer`, both under their defaults, for hPAM2 at 10 x 20."""
    train, test = _split(corpus)
    model, rival = pamkit.fit("hpam2", train, 300), _tomotopy_model(train, 300, 1)
    rng = np.random.default_rng(0)
    held = [
        rng.permutation(words).tolist() for words in model.encoder.encode(test) if len(words) > 1
    ]
    seen, scored = [words[::2] for words in held], [words[1::2] for words in held]

    def infer():
        return np.array(rival.infer([rival.make_doc(words) for words in seen], workers=1)[0])

    def perplexity(shares, topic_word, vocabulary):
        index = {word: k for k, word in enumerate(vocabulary)}
        chances = [
            share @ topic_word[:, [index[word] for word in words]]
            for share, words in zip(shares, scored, strict=True)
        ]
        return f"{np.exp(-np.log(np.concatenate(chances)).mean()):,.0f}"

    model.transform(seen[:5])
    runs = [(timed(model.transform, seen, threads=1), timed(infer)) for _ in range(3)]
    seconds = np.array([[own[0], other[0]] for own, other in runs])
    topic_word = np.array([rival.get_topic_word_dist(k) for k in range(31)])
    heading("inference", "seconds", "completion perplexity")
    row(
        "pamkit",
        f"{np.median(seconds[:, 0]):.3f}",
        perplexity(runs[0][0][1], model.topic_word, model.vocabulary),
    )
    row(
        "tomotopy",
        f"{np.median(seconds[:, 1]):.3f}",
        perplexity(runs[0][1][1], topic_word, rival.used_vocabs),
    )
    row("ratio", f"{np.median(seconds[:, 1] / seconds[:, 0]):.1f}x", "")


def _vectorise(path):
    from sklearn.feature_extraction.text import CountVectorizer

    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    vectoriser = CountVectorizer(
        stop_words="english", min_df=5, token_pattern=r"(?u)\b[^\W\d_]{2,}\b"
    )
    return vectoriser.fit_transform(texts), vectoriser.get_feature_names_out()


def reading(corpus, arguments):
    """Reading a JSON Lines file, against `json` and scikit-learn's `CountVectorizer`."""
    _vectorise(arguments.corpus)
    own, other = np.array(
        [
            [timed(read, arguments.corpus)[0] for read in (pamkit.Corpus.read, _vectorise)]
            for _ in range(3)
        ]
    ).T
    heading("reading", "pamkit, s", "CountVectorizer, s", "ratio")
    row(
        arguments.corpus.name,
        f"{np.median(own):.2f}",
        f"{np.median(other):.2f}",
        f"{np.median(other / own):.2f}x",
    )


def whole(corpus, arguments):
    """From a JSON Lines file to a saved hPAM2: 10 x 20, two threads. Run once."""

    def rival(path):
        counts, words = _vectorise(arguments.corpus)
        documents = [np.repeat(words[each.indices], each.data).tolist() for each in counts]
        _tomotopy_model(documents, arguments.sweeps, 2).save(str(path))
        return counts.sum()

    with tempfile.TemporaryDirectory() as folder:
        flags = "-o", Path(folder, "m.pamkit"), "--threads", 2, "--sweeps", arguments.sweeps
        own = command("fit", "hpam2", arguments.corpus, *flags)
        other, tokens = timed(rival, Path(folder, "m.bin"))
    heading("file to saved model", "seconds", "tokens kept")
    row("pamkit", f"{own:.0f}", f"{len(corpus.words):,}")
    row("tomotopy with CountVectorizer", f"{other:.0f}", f"{tokens:,}")
    row("ratio", f"{other / own:.1f}x", "")


def hierarchy(corpus, arguments):
    """Mutual information of super-topic and label under the defaults, in bits, for some seeds."""
    supers, subs = arguments.size
    heading(f"{supers} x {subs}", "least", "mean", "most")
    for name in ("pam", "hpam1", "hpam2"):
        spec = pamkit.preset(name, super_topics=supers, sub_topics=subs)
        models = (pamkit.fit(spec, corpus, seed=seed) for seed in range(arguments.seeds))
        bits = [
            model.evaluate(None, ["mutual_information"])["mutual_information"] for model in models
        ]
        row(name, *(f"{summary(bits):.2f}" for summary in (np.min, np.mean, np.max)))
