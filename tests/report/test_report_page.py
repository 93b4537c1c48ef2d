import shutil

import pytest

import pamkit

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def show(browser, tmp_path):
    """Open a model's report. It must log no error, and ask for nothing but itself."""
    path, page, faults = tmp_path / "report.html", browser.new_page(), []
    page.set_default_timeout(10_000)
    page.on("pageerror", faults.append)
    page.on("console", faults.append)
    page.on(
        "request", lambda request: request.url.startswith(path.as_uri()) or faults.append(request)
    )

    def show(model, corpus=None, width=1400, **options):
        model.report(path, corpus, **options)
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        return page

    yield show
    page.close()
    assert not faults


def shape_of(page, node):
    return page.locator(f'.node[data-node="{node.index}"]')


def test_without_a_corpus_there_is_nothing_of_the_documents(model, corpus, tmp_path):
    model.report(tmp_path / "bare.html")
    model.report(tmp_path / "full.html", corpus)
    for trace in "and then some", "doc-":
        assert trace not in (tmp_path / "bare.html").read_text("utf-8")
        assert trace in (tmp_path / "full.html").read_text("utf-8")


def test_the_file_does_not_grow_with_the_corpus(model, corpus, tmp_path):
    rows = list(range(121)) * 40
    many = pamkit.Corpus.from_texts([corpus.excerpts[k] for k in rows], labels=range(len(rows)))
    model.report(tmp_path / "few.html", corpus)
    model.report(tmp_path / "many.html", many)
    assert (tmp_path / "many.html").stat().st_size < 1.1 * (tmp_path / "few.html").stat().st_size


def test_selecting_a_node_shows_all_about_it(show, model, corpus):
    page, node = show(model, corpus), model.node("super/1")
    shape_of(page, node).click()
    assert page.inner_text("#panel h2") == node.id
    assert page.locator("button.bar > :first-child").all_inner_texts() == [
        *node.top_words(15),
        *node.top_words(15, distinctive=True),
    ]
    coherence = pamkit.evaluation.node_coherence(model, corpus)[node.id]
    assert float(page.inner_text(".facts div:last-child dd")) == pytest.approx(coherence, abs=0.01)
    best = model.best_documents(node, 1, corpus)[0]
    assert best.excerpt in page.inner_text(".document")
    assert page.inner_text("div.bar > :first-child") == best.label

    page.locator("#panel .link").nth(1).click()
    edges = model.graph[node.id]  # the two strongest can tie
    assert edges[page.inner_text("#panel h2")]["share"] == edges[node.children[0].id]["share"]
    page.go_back()
    page.locator("#panel h2", has_text=node.id).wait_for()
    page.reload()
    assert page.inner_text("#panel h2") == node.id


def test_search_and_the_graph_work_from_the_keyboard(show, model):
    page = show(model)
    page.keyboard.type("/WHAL")
    node = next(node for node in model.nodes("sub") if "whale" in node.top_words(4))
    assert page.inner_text("#panel h2") == "whale"
    assert "found" in shape_of(page, node).get_attribute("class")
    page.keyboard.press("Enter")
    assert page.inner_text("#panel h2") == node.id
    page.focus('.node[tabindex="0"]')
    page.keyboard.press("ArrowLeft")
    assert page.inner_text("#panel h2") == node.parents[0].id
    for _ in range(2):
        page.keyboard.press("Escape")
    assert page.inner_text("#panel h2") == "How to read this"
    page.fill("#search", "unheard")
    assert "Not among" in page.inner_text("#panel")


def test_the_convergence_plot_has_the_trace_and_the_notices(show, emitting):
    page = show(emitting)
    page.click("[data-view=training]")
    assert len(page.get_attribute("#plots polyline", "points").split()) == len(
        emitting.trace["sweep"]
    )
    assert "still climbing" in page.inner_text("#notices")


def test_words_stay_text(show, awkward):
    model, corpus = awkward
    page = show(model, corpus, title=model.vocabulary[0])
    for node in model.nodes():
        shape_of(page, node).click()
        assert page.inner_text("#panel h2") == node.name
    assert "</script><script>window.ran=1</script>" in page.inner_text("#panel")
    page.fill("#search", "<img")
    assert page.inner_text("h1") == model.vocabulary[0]
    assert page.evaluate("[window.ran, document.images.length, document.scripts.length]") == [
        None,
        0,
        2,
    ]


def test_a_large_tree_opens_small_and_every_node_can_be_reached(show, tree):
    page, smallest = show(tree), min(tree.nodes(), key=lambda node: node.share)
    assert page.locator(".node").count() == 40
    page.fill("#search", smallest.id)
    assert page.locator(".node").count() == 400
    shape_of(page, smallest).click()
    assert page.inner_text("#panel h2") == smallest.id


def test_a_narrow_screen_gets_the_outline(show, tree):
    page = show(tree, width=360)
    assert page.locator("#outline .link:visible").count() == 8
    page.locator("button.fold").nth(1).click()
    assert page.locator("#outline .link:visible").count() == 15
    page.locator("#outline .link").nth(2).click()
    assert page.is_visible("#panel h2")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("preset", ["hlda", "hdp", "np_pam", "hpy", "ibp"])
def test_learned_structures_have_every_view(preset, corpus, tmp_path):
    model = pamkit.fit(preset, corpus, sweeps=3, threads=1)
    model.report(tmp_path / "report.html", corpus[:50])
    model.export(tmp_path / "tables")
    assert (tmp_path / "report.html").read_text("utf-8").count('class="node"') >= len(model.nodes())
    assert model.prevalence().height == 2 * len(model.nodes(model.levels[1]))


def test_the_smallest_model_has_a_report(show):
    model = pamkit.fit(pamkit.preset("lda", topics=1), [["word"]], sweeps=0, threads=1)
    page = show(model, [["word"]])
    page.click(".node")
    page.click("[data-view=training]")
    assert page.inner_text("#panel h2") == "root/0"
