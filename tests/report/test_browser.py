"""Drives the report in headless Chromium. GSPX_REQUIRE_BROWSER=1 makes a missing browser a failure."""

import datetime as dt
import os
import pickle
import re
import shutil

import numpy as np
import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

import gspx

FLAGS = ["--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1400,900"]
OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
PATTERNS, TREE_ROWS = "#table tbody td:first-child", "[role=treeitem]"


class Page:
    def __init__(self, driver, path):
        self.driver, self.path = driver, path

    def open(self, found, **options):
        found.report(self.path, **options)
        self.driver.get(self.path.as_uri())

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText ?? e.textContent)"
        return [" ".join(text.split()) for text in self.driver.execute_script(script, selector)]

    def text(self, selector):
        [text] = self.texts(selector)
        return text

    def fill(self, selector, text):
        self.find(selector).send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE, text)

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def sort(self, name):
        self.driver.find_element("xpath", f"//th/button[.='{name}']").click()

    def shares(self, selector, whole):
        """Where some elements start and end, as shares of the width of the `whole` around each."""
        script = """return [...document.querySelectorAll(arguments[0])].map(e => {
            const [own, around] = [e, e.closest(arguments[1])].map(each => each.getBoundingClientRect());
            return [own.left, own.right].map(x => (x - around.left) / around.width);
        })"""
        return np.array(self.driver.execute_script(script, selector, whole))

    def emulate(self, command, **parameters):
        self.driver.execute_cdp_cmd(f"Emulation.{command}", parameters)


@pytest.fixture(scope="module")
def driver():
    browser, program = shutil.which("chromium"), shutil.which("chromedriver")
    if not (browser and program):
        (pytest.fail if os.environ.get("GSPX_REQUIRE_BROWSER") else pytest.skip)(
            "needs Chromium and its driver"
        )
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    options.arguments.extend(FLAGS + OFFLINE)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(program)) as driver:
        yield driver


@pytest.fixture
def page(driver, tmp_path):
    yield Page(driver, tmp_path / "report.html")
    assert driver.get_log("browser") == []  # errors of the script, and breaches of the policy


def spelled(elements):
    return " → ".join(" + ".join(map(str, element)) for element in elements)


def test_the_page_shows_the_data_the_settings_and_the_measures(page, found, orders):
    page.open(found)
    assert page.texts("#figures dd") == [str(len(found)), "200", str(len(orders.items)), "15"]
    assert page.texts("#settings li") == ["min_support 5", "max_gap 30d"]
    page.find("summary").click()
    assert "item column product" in page.texts("#facts tr")
    rules = {rule.elements: rule for rule in found.rules()}
    assert page.texts(PATTERNS) == [spelled(pattern.elements) for pattern in found[found.sizes > 1]]
    page.find("#singles").click()
    assert page.texts(PATTERNS) == [spelled(pattern.elements) for pattern in found]
    for row, pattern in zip(page.texts("#table tbody tr"), found, strict=True):
        steps, support, share, *rest = row.removeprefix(spelled(pattern.elements)).replace("%", "").split()
        assert (int(steps), int(support), float(share)) == (
            len(pattern.elements),
            pattern.support,
            pattern.support / 2,
        )
        rule = rules.get(pattern.elements)
        expected = (
            [pytest.approx(100 * rule.confidence, abs=0.051), pytest.approx(rule.lift, abs=0.0051)]
            if rule
            else []
        )
        assert list(map(float, rest)) == expected


def test_search(page):
    page.open(gspx.mine([["Tea", ["green tea", "milk"]], ["a, b -> c"]], 1))
    page.find("#singles").click()
    for typed, expected in {
        "milk, green": ["green tea + milk", "Tea → green tea + milk"],
        '"tea"': ["Tea", "Tea → green tea", "Tea → milk", "Tea → green tea + milk"],
        "tea -> milk": ["Tea → milk", "Tea → green tea + milk"],
        "(Tea) → (green tea, milk)": ["Tea → green tea + milk"],
        "a, b -> c": ["a, b -> c"],
        "milk -> tea": [],
    }.items():
        page.fill("#search", typed)
        assert page.texts(PATTERNS) == expected
    assert page.text("#count") == "0 of 8 patterns"
    assert "No pattern passes" in page.text("#detail")


def test_filters_and_sorting(page, found):
    page.open(found)
    page.fill("#min-length", "3")
    assert page.texts(PATTERNS) == [spelled(p.elements) for p in found if len(p.elements) >= 3]
    page.fill("#min-length", "")
    by_lift = sorted(found.rules(), key=lambda rule: rule.lift)
    for best in (by_lift[-1], by_lift[0]):
        page.sort("Lift")
        assert page.texts("#table [aria-selected=true] td:last-child") == [f"{best.lift:.2f}"]
    page.fill("#min-support", "10")
    page.fill("#min-lift", "1.5")
    page.sort("Pattern")
    expected = sorted(rule.elements for rule in found.rules(min_lift=1.5) if rule.support >= 10)
    assert page.texts(PATTERNS) == [*map(spelled, expected)]


def test_a_match_that_skips_events_is_marked(page):
    sequence = ["x", "x", "x", ["tea", "x"], *"yyyy", "milk", "z"]
    times = [dt.date(2025, 3, 1) + dt.timedelta(2 * day) for day in range(10)]
    db = gspx.Database.from_sequences([sequence], [times])
    page.open(gspx.evaluate(db, [["drink", "milk"]], taxonomy={"tea": "drink"}))
    assert page.texts("#gaps tbody tr") == ["1→ 2 10d 10d 10d"]
    assert page.texts("mark") == ["tea as drink", "milk"]
    assert page.texts(".example tr") == [
        "⋯ 2 earlier",
        "2025-03-05 x",
        "2025-03-07 1 tea as drink x",
        "2025-03-09 y",
        "⋯ 2 skipped",
        "2025-03-15 y",
        "2025-03-17 2 milk +10d",
        "2025-03-19 z",
    ]
    page.find(".fold button").click()
    assert [row[:10] for row in page.texts(".example tr")] == [*map(str, times)]


def test_the_keyboard_reaches_the_table_and_the_tree(page):
    page.open(gspx.mine([["a", "b", "c"], ["a", "b"], ["a"], ["d"]], 1))
    page.press("/", "a ->", Keys.TAB * 10, Keys.ARROW_DOWN)
    assert page.text("h2") == "1a → 2c"
    page.find("#table-tab").send_keys(Keys.ARROW_RIGHT)
    assert page.texts(TREE_ROWS) == ["a 3 75.0%", "→ b 2 66.7%", "→ c 1 33.3%"]
    page.press(Keys.TAB * 5, Keys.ARROW_DOWN, Keys.ARROW_RIGHT, Keys.ARROW_RIGHT)
    assert page.text("h2") == "1a → 2b → 3c"
    assert page.texts(TREE_ROWS)[2] == "→ c 1 50.0%"
    page.press(Keys.ARROW_LEFT, Keys.ARROW_LEFT)
    assert (page.text("h2"), len(page.texts(TREE_ROWS))) == ("1a → 2b", 3)


def test_the_tree_of_a_condensed_result_makes_up_no_support(page):
    page.open(gspx.mine([["a", "b", "c"], ["a", "b", "c"], ["a", "b"], ["a"]], 2, maximal=True))
    page.find("#tree-tab").click()
    page.find("[aria-level='2']").click()
    assert page.texts(TREE_ROWS) == ["a", "→ b 3", "→ c 2 66.7%"]


def test_labels_stay_text(page):
    labels = [
        "</script><b>x</b>",
        "<!--<script>",
        "$content ${title}",
        "=1+1",
        "a\x1b[2J\u2028\ud800",
        "__proto__",
    ]
    shown = [*labels[:4], r"a\x1b[2J\u2028\ud800", labels[5]]
    page.open(gspx.mine([labels], 1, include=labels), title="</title><i>&amp;")
    assert page.driver.title == page.text("h1") == "</title><i>&amp;"
    assert page.texts("#table .item") == page.texts("mark") == shown
    page.find("#flow-tab").click()
    assert set(shown) == set(page.texts(".node .name"))
    assert page.texts("b, i") == []
    assert "default-src 'none'" in page.find("meta[http-equiv]").get_attribute("content")


def test_a_large_result_is_cut_and_paged(page):
    found = gspx.mine([list(range(330))] * 2 + [list(range(330))[::-1]], 1, max_items=2)
    page.open(found)
    page.find("#singles").click()
    assert "first 20,000 of 108,900 patterns" in page.text("#notes")
    page.find("#next").click()
    assert page.texts(PATTERNS) == [spelled(elements) for elements in found[100:200].elements()]
    page.find(PATTERNS).click()
    page.press(Keys.END)
    assert page.text("#range") == "19,901–20,000"
    assert page.texts("mark")[:2] == [str(item) for (item,) in found[19_999].elements]
    page.find("#tree-tab").click()
    assert page.texts(".more") == ["309 more…", "230 more…"]
    page.find(".more").click()
    assert page.texts(".more") == ["209 more…", "230 more…"]


def test_the_page_says_what_it_lacks(page, found):
    page.open(pickle.loads(pickle.dumps(found)))
    assert "made without" in page.text("#notes")
    assert "need the data" in page.text("#detail")
    page.open(gspx.evaluate([["a"]], [["a", "b"]]))
    assert "No sequence in the data holds" in page.text("#detail")
    page.open(gspx.mine([], 1))
    page.find("#tree-tab").click()
    assert page.text("#detail") == "There are no patterns."


def test_a_narrow_dark_window(page):
    page.open(gspx.mine([["a" * 300, "b"]], 1, include="a" * 300), title="t" * 100)
    page.find("summary").click()
    page.emulate("setDeviceMetricsOverride", width=360, height=700, deviceScaleFactor=1, mobile=False)
    backgrounds = []
    for scheme in ("dark", "light"):
        page.emulate("setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        backgrounds.append(page.find("body").value_of_css_property("background-color"))
    parts = [page.find(selector) for selector in ("html", ".scroller", "#detail")]
    overflows = [part.get_property("scrollWidth") - part.get_property("clientWidth") for part in parts]
    page.emulate("clearDeviceMetricsOverride")
    assert overflows == [0, 0, 0]
    assert backgrounds[0] != backgrounds[1]


def test_occurrences_have_their_own_words_and_no_lift(page):
    page.open(gspx.evaluate([list("aabbab")], [["a", "b"]], counting="occurrences"))
    assert page.texts("#table thead th") == ["Pattern", "Steps", "Support", "Share", "Confidence"]
    assert not page.find("#min-lift").is_displayed()
    detail = page.text("#detail")
    assert "do not overlap: 2 in 6 transactions (33.3%). That is 66.7% of the 3 of step 1." in detail
    assert "From every match that counts (2)." in detail


def test_motifs_open_beside_the_map_and_the_whole_sequences(page, orders):
    found = gspx.motifs(orders)
    page.open(found)
    assert page.texts(PATTERNS) == [spelled(motif.elements) for motif in found]
    assert page.texts("#table tbody td:nth-child(2)") == [str(motif.uses) for motif in found]
    assert [page.find(part).is_displayed() for part in ("#map svg", "#detail")] == [True, False]
    assert set(page.texts(".node .name")) == {"Start", "End", *orders.labels}
    texts = page.shares(".node text", "g")
    assert texts.min() > 0 and texts.max() < 1
    Select(page.find("#level")).select_by_index(0)
    assert f"12 commonest of {len(orders.labels)} items" in page.text("#caption")

    commonest = orders.variants()[0]
    assert page.texts("#variants tbody td")[:2] == [spelled(commonest.elements), str(commonest.count)]
    page.find("#variants tbody td").click()
    assert f"{commonest.count} of 200 sequences" in page.text("#detail")
    assert len(page.texts("tr[aria-selected=true]")) == 1
    page.find(PATTERNS).click()
    assert page.find("#detail").is_displayed()
    assert f"Used {found[0].uses} times" in page.text("#detail")
    assert len(page.texts("mark")) == 3 * sum(map(len, found[0].elements))


def test_an_item_of_the_map_finds_its_rows(page):
    page.open(gspx.mine([["a", "ab"], ["c", "ab"]], 1))
    page.find("#flow-tab").click()
    page.driver.find_element("xpath", "//*[@class='name'][.='a']").click()
    assert page.texts(PATTERNS) == ["a → ab"]
    assert len(page.texts(".move:not(.faded)")) == 2


def test_predictors_have_their_intervals(page, planted):
    found = gspx.predictors(planted)
    page.open(found)
    assert page.texts(PATTERNS) == [spelled(row.elements) for row in found] == ["a → b", "c"]
    row = found[0]
    figures = [f"{row.with_:.1%}", f"{row.without:.1%}", f"+{100 * row.effect:.1f}"]
    assert page.texts("#table tbody td")[2:5] == figures
    ends = np.array([[row.low, row.high] for row in found])
    assert page.shares(".interval", ".track") == pytest.approx((ends - ends.min()) / np.ptp(ends), abs=0.01)
    assert "outcome: yes" in page.text("#detail")
    assert page.find("#detail").get_property("scrollWidth") == page.find("#detail").get_property(
        "clientWidth"
    )
    ticks = [float(text.replace("\N{MINUS SIGN}", "-")) / 100 for text in page.texts("#table .axis span")]
    assert ticks[0] < ticks[1] == 0 < ticks[2]
    places = page.shares("#table .axis span", ".track").mean(axis=1)
    assert places == pytest.approx((ticks - ends.min()) / np.ptp(ends), abs=0.01)
    red, _, blue = map(
        int, re.findall(r"\d+", page.find(".dot").value_of_css_property("background-color"))[:3]
    )
    assert row.effect > 0 and red > blue  # as in the plot
    page.open(gspx.predictors(planted, holdout=0))
    assert "not tested" in page.text("#intro")
    assert page.texts(".dot") and not page.texts(".interval")
    page.open(gspx.predictors(planted, np.random.default_rng(0).random(len(planted))))
    assert "No pattern holds up" in page.text("#nothing")
    assert page.find("#map svg").is_displayed()


def test_a_contrast_has_the_shares_of_each_group(page):
    data = [["a", "b"]] * 50 + [["c"]] * 70
    page.open(gspx.contrast(data, ["<b>x"] * 40 + ["y"] * 80, 5, include=["a", "b"]))
    assert page.texts("#table th") == ["Pattern", "<b>x", "y", "P-value"]
    assert page.texts("#table tbody td")[:3] == ["a → b", "100.0%", "12.5%"]
    assert page.shares("#table .bar span", ".bar")[:, 1] == pytest.approx([1, 0.125], abs=0.02)
    assert "8 times as common in <b>x as elsewhere" in page.text("#detail")
    page.open(gspx.contrast(data, [f"g{n // 20}" for n in range(120)], 5, include=["a", "b"]))
    assert page.texts("#table th") == ["Pattern", "Stands out", "There", "Elsewhere", "P-value"]
    assert page.texts("#groups tr")[2] == "g2 50.0% 10 of 20"


def test_a_funnel_has_the_drop_and_the_time_of_each_step(page):
    start = dt.datetime(2025, 3, 1)
    times = [[start + dt.timedelta(seconds=90 * n * n) for n in range(length)] for length in (3, 2, 2, 2, 1)]
    db = gspx.Database.from_sequences([["view", "cart", "pay"][: len(own)] for own in times], times)
    page.open(gspx.funnel(db, ["view", "cart", "pay"]))
    assert page.texts("#table tbody tr") == [
        "1view 5 100.0% of all",
        "2cart 4 80.0% of all 80.0% 1 lost 1m 30s 1m 30s – 1m 30s",
        "3pay 1 20.0% of all 25.0% 3 lost 4m 30s 4m 30s – 4m 30s",
    ]
    assert page.shares(".lost", ".track") == pytest.approx(np.array([[0.8, 1], [0.2, 0.8]]), abs=0.01)
    assert "1 reach this step: 20.0% of all, and 25.0% of the step before." in page.text("#detail")
    assert page.texts("#table .axis span") == ["0", "2m", "4m 30s"]
    assert "logarithmic" not in page.text("#table thead")
    assert "before step 3: 75.0% do not go on" in page.text("#intro")
    assert page.texts("#gaps tbody td:nth-of-type(2)") == ["1m 30s", "4m 30s", "6m"]


def test_each_kind_fits_a_narrow_window_and_opens_without_rows_or_data(page, answer):
    page.emulate("setDeviceMetricsOverride", width=360, height=700, deviceScaleFactor=1, mobile=False)
    page.open(answer)
    parts = [page.find(selector) for selector in ("html", ".scroller")]
    overflows = [part.get_property("scrollWidth") - part.get_property("clientWidth") for part in parts]
    page.emulate("clearDeviceMetricsOverride")
    assert overflows == [0, 0]
    page.open(pickle.loads(pickle.dumps(answer[1:])))
    assert len(page.texts(PATTERNS)) == len(answer) - 1
    assert "need the data" in page.text("#detail")
    assert not {"NaN", "undefined"} & set(re.findall(r"\w+", page.text("main")))
    page.open(answer[:0])
    assert "There are no" in page.text("#nothing")


def test_a_funnel_says_that_its_times_are_on_a_logarithmic_scale(page):
    page.open(
        gspx.funnel(gspx.Database.from_sequences([["a", "b", "c"]], [[0, 0.5, 900.5]]), ["a", "b", "c"])
    )
    assert "logarithmic" in page.text("#table thead")
    assert page.texts("#table .axis span") == ["0", "10", "900"]


@pytest.mark.filterwarnings("ignore::gspx.SlipWarning")
def test_a_misspelt_step_is_no_drop_off(page):
    page.open(gspx.funnel([["home", "cart", "paid"]], ["home", "Cart", "paid"]))
    assert page.text("#notes") == "The data has no item 'Cart'; did you mean 'cart'?"
    assert page.text("#intro strong").startswith("Step 2 names an item that is not in the data")


def test_the_bars_of_a_contrast_share_a_scale(page):
    data = [["a"]] * 80 + [["b"]] * 20 + [["c"]] * 100
    page.open(gspx.contrast(data, ["x"] * 100 + ["y"] * 100, 5, exclude="c"))
    assert page.shares("#table .bar span", ".bar")[:, 1] == pytest.approx([1, 0, 0.25, 0], abs=0.02)


def test_an_effect_that_goes_against_the_means_is_marked(page, opposed):
    page.open(opposed)
    assert [text.endswith("*") for text in page.texts("#table tbody td:nth-child(5)")] == [False, True]
    assert "A * marks" in page.text("#intro")


def test_an_arrow_stays_beside_a_long_name(page):
    page.open(gspx.mine([["a", "a long name " * 30]], 1, min_items=2))
    arrow, name = page.find("#table .arrow").rect, page.find("#table .element + .element .item").rect
    assert name["x"] > arrow["x"] and abs(name["y"] - arrow["y"]) < 5


def test_a_large_map_stays_legible_and_can_take_the_window(page):
    page.open(gspx.motifs([["first", f"one of many ways, number {n}", "last"] for n in range(22)] * 2))
    script = "return document.querySelector('#map svg').getScreenCTM().a"
    assert page.driver.execute_script(script) > 0.94
    width = page.find("#map").rect["width"]
    page.find("#spread").click()
    assert page.find("#map").rect["width"] > 1.9 * width
    page.find("#detail-tab").click()
    assert page.find("#lists").is_displayed()
