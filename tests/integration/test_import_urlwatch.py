"""Taking over the jobs of urlwatch and webchanges."""

import pytest
from support.imports import Importing
from support.site import as_json, html

from scrapewatch.assist.importing.selectors import from_json_path

URL = "https://shop.example/hours"


@pytest.fixture
def importing(scratch, capsys):
    return Importing(scratch, capsys)


@pytest.fixture
def one(importing):
    """The source of a job that has these further lines."""
    return lambda lines, url=URL: importing.file(f"name: Job\nurl: {url}\n{lines}").get("job")


def test_an_imported_job_alerts_on_what_it_watched_and_nothing_else(site, scratch, one):
    one("filter:\n- css: {selector: '#hours', exclude: .ad}\n- html2text\n- grepi: ^Updated", site.url)
    for night, hour in enumerate([17, 17, 18]):
        site.routes["/"] = html(
            f'<p>{night} visits</p><div id="hours"><p>Open until {hour}:00</p><p>Updated {night}</p>'
            f'<p class="ad">Sale {night}</p></div>'
        )
        assert scratch.night().changes == (night != 1)
    assert [change[3:] for change in scratch.changes()] == [("Open until 17:00", "Open until 18:00")]
    assert scratch.sql("SELECT rule FROM alert_log") == [("changed",)]


@pytest.mark.parametrize(
    ("filters", "text"),
    [
        ("[css: '#a, #b', css: p, html2text]", "One 1.10\nTwo 1x10\nThree"),
        ("[xpath: //div, xpath: \"//div[@id='b']\", html2text]", "Three"),
        ("[xpath: {path: //p, skip: 1, maxitems: 1}, html2text]", "Two 1x10"),
        ("[xpath: '//a/@href']", "/get"),
        ("[element-by-tag: body, xpath: {path: //div, exclude: '//p[2]'}, html2text]", "One 1.10\nThree"),
        ("[element-by-class: x y, html2text]", "Three"),
        ("'element-by-id:b,html2text:re,strip'", "Three"),
        ("[html2text, grep: Version]", "Version 3"),
        ("[html2text, grep: '10', grep: '(?i)two']", "Two 1x10"),
        ("[html2text, keep_lines_containing: 1.10]", "One 1.10"),
        ("[css: div, html2text, delete_lines_containing: {re: 1.10}]", "Three"),
    ],
)
def test_filters_keep_their_meaning(site, scratch, one, importing, filters, text):
    site.routes["/"] = html(
        '<div id="a"><p>One 1.10</p><p>Two 1x10</p></div><div id="b" class="x y"><p>Three</p></div>'
        '<footer><a href="/get">Version 3</a></footer>'
    )
    one(f"filter: {filters}", site.url)
    assert "not carried" not in importing.text
    scratch.night()
    assert [item["text"] for item in scratch.items("job").values()] == [text]


@pytest.mark.parametrize(
    ("lines", "remark"),
    [
        ("filter: [re.sub: a, css: p, html2text]", "`re.sub`: a source would see other lines"),
        ("filter: [shellpipe: tidy, grep: b]", "`grep`: a source would see other lines"),
        (
            "filter: [html2text, re.sub: a, grep: b]",
            "`grep`: it searches what an earlier filter has rewritten",
        ),
        ("filter: [html2text, grep: '^  Price']", "it counts on the layout of lines"),
        ("filter: [html2text, grep: '^## ']", "it counts on the layout of lines"),
        ("filter: [html2text, grep: (]", "'(': it is too long, or no regular expression"),
        ("filter: [css: 'p:matches(x)']", "'p:matches(x)': it is neither CSS nor XPath"),
        ("filter: [css: p, xpath: //b, html2text]", "`xpath`: it cannot be joined"),
        ("filter: [css: {selector: p, maxitems: 1}]", "`maxitems` of the filter `css`"),
        ("filter: [css: a.download]", "the comparison of markup"),
        ("filter: [jq: '.a | length']", "`jq`: it is more than a plain path"),
        ("filter: [xpath: '//comment()']", "it is neither CSS nor XPath"),
        ("filter: [xpath: '//p[@a and tokenize(.)]']", "it is neither CSS nor XPath"),
        ("diff_filter: [grep: '^\\+.*sale']", "`diff_filter`"),
        (
            "use_browser: true\nwait_for_selector: {selector: p, state: hidden}",
            "only wait for what is visible",
        ),
        ("headers: {User-Agent: Mozilla}", "the header 'User-Agent'"),
        ("use_browser: true\nwait_for_timeout: 9000", "the browser step to wait '9000'"),
    ],
)
def test_what_does_not_fit_is_named_and_hides_no_edit(one, importing, lines, remark):
    assert "only" not in one(lines)
    assert remark in importing.text
    assert remark in importing.written["job"]


@pytest.mark.parametrize(
    ("job", "why"),
    [
        ("url: file:///etc/motd", "it has no address that starts with http"),
        (f"url: {URL}\ndata: a=1", "it is no GET request"),
        (f"url: {URL}\nfilter: [ocr]", "it reads the text of a picture"),
        (f"url: {URL}\nfilter: [css: [a, b]]", "its filter `css` has a list"),
        (f"url: {URL}\nheaders: [a]", "its `headers` should be names"),
        (f"url: {URL}\ntimeout: 99999", "timeout: should be less than or equal to 3600"),
    ],
)
def test_an_unfit_job_is_named_and_costs_only_itself(importing, job, why):
    assert list(importing.file(f"name: Odd\n{job}\n---\nurl: {URL}")) == ["shop-example-hours"]
    assert (importing.status, f"Odd: not imported: {why}" in importing.text) == (0, True)


def test_no_command_is_run_or_repeated(importing, tmp_path):
    touch = f"touch {tmp_path}/ran"
    importing.file(
        f"command: {touch}\n---\nurl: {URL}\nfilter: [shellpipe: {touch}]\n"
        f"diff_tool: !!python/object/apply:os.system [{touch}]"
    )
    assert "job 1: not imported: it runs a command" in importing.text
    assert "`shellpipe`: it runs a program" in importing.text
    assert not (tmp_path / "ran").exists()
    assert "touch" not in importing.text + str(importing.written)


def test_the_door_the_pause_and_the_request_are_carried(importing):
    found = importing.file(
        f"name: A\nnavigate: {URL}\nwait_for: .ready\n---\n"
        f"name: B\nurl: {URL}\nuse_browser: no\nenabled: false\nparams: {{q: a b}}\ntimeout: 90\n"
        "headers: {Accept-Language: de}\nnote: Our shop"
    )
    assert (found["a"]["door"], found["a"]["steps"]) == ("browser", [{"wait": ".ready"}])
    assert found["_b"] == {
        "url": f"{URL}?q=a+b",
        "format": "text",
        "select": "body",
        "hidden": True,
        "timeout": 90,
        "about": "Our shop",
        "headers": {"Accept-Language": "de"},
        "alerts": [{"when": "changed"}],
    }
    assert list(importing.scratch.open().source_files()) == ["a"]


@pytest.mark.parametrize(
    ("path", "filters", "kind", "rules"),
    [
        ("/fees.PDF", "[]", "pdf", ["changed"]),
        ("/fees", "[pdf2text, grepi: Page]", "pdf", ["changed"]),
        ("/blog/feed/", "[]", "feed", ["new_item", "changed"]),
        ("/news", "[xpath: {path: //item/title, method: xml}]", "text", ["changed"]),
        ("/feedback", "[]", "text", ["changed"]),
    ],
)
def test_the_format_follows_from_the_address_or_the_filters(one, path, filters, kind, rules):
    source = one(f"filter: {filters}", URL + path)
    assert (source["format"], [rule["when"] for rule in source["alerts"]]) == (kind, rules)


def test_a_part_of_json_is_watched_and_its_absence_is_a_fault(site, scratch, one):
    one("filter: [jq: '.items[] | .name']", site.url)
    outcomes = []
    for night, name in enumerate(["jug", "jug", "mug", None]):
        site.routes["/"] = as_json({"at": night} | ({"items": [{"name": name}]} if name else {}))
        check = scratch.night()
        outcomes.append((check.stored, check.changes if night else 0))
    assert outcomes == [(True, 0), (True, 0), (True, 1), (False, 0)]


@pytest.mark.parametrize(
    ("path", "expression"),
    [
        (".", "@"),
        (".[0].tag_name", "@[0].tag_name"),
        ("$.items[*]['unit price']", 'items.not_null([*], *)[*]."unit price"'),
        ('."größe"[-1]', '"gr\\u00f6\\u00dfe"[-1]'),
        ("$..price", None),
        (".a, .b", None),
        (".[] | select(.x)", None),
    ],
)
def test_plain_paths_are_translated(path, expression):
    assert from_json_path(path) == (expression and f"json:{expression}")


def test_secrets_become_variables_that_work(site, scratch, importing):
    login = site.url.replace("://", "://anna:hunter2-pw@")
    importing.file(
        f"name: Stock\nurl: {login}/?api_key=k3y-value&page=2\nparams: {{appid: 0123456789}}\n"
        f"headers: {{X-Shop: head-secret}}\n---\nurl: {URL}?token=tok-secret\nname: {URL}?token=tok-secret\n"
        "cookies: {id: cookie-secret}\nhttps_proxy: http://u:proxy-secret@proxy.example"
    )
    everything = importing.text + str(importing.written)
    assert [word for word in ("anna", "hunter2", "k3y", "01234", "-secret") if word in everything] == []
    assert "add `publish_private = true`" in importing.written["_shop-example-hours"]
    scratch.source("publish_private = true\n" + importing.written["_stock"], "stock")
    values = {"USER": "anna", "PASSWORD": "hunter2", "API_KEY": "k3y-value", "APPID": "id", "X_SHOP": "head"}
    scratch.environ = {f"JOB_STOCK_{name}": value for name, value in values.items()}
    assert all(f"set the variable {name} " in importing.text for name in scratch.environ)
    site.routes["/"] = html("<p>In stock</p>")
    assert scratch.night().records == 1
    assert site.asked[-1].headers["x-shop"] == "head"
    assert site.asked[-1].headers["authorization"] == "Basic YW5uYTpodW50ZXIy"


def test_a_file_cannot_name_a_variable_of_ours(importing):
    job = "url: https://{}.example/?token=abcdefgh&x=${{HOME}}\nheaders: {{Accept: '${{HOME}}'}}"
    importing.file(f"name: a\n{job.format('a')}".replace("token", "b_token"))
    found = importing.file(f"name: a b\n{job.format('b')}")
    assert [source["url"] for _, source in sorted(found.items())] == [
        "https://a.example/?b_token=${JOB_A_B_TOKEN}&x=$%7BHOME%7D",
        "https://b.example/?token=${JOB_A_B_TOKEN_2}&x=$%7BHOME%7D",
    ]
    assert "${HOME}" not in str(found)


def test_nothing_is_overwritten_and_nothing_imported_twice(scratch, importing):
    scratch.source("# mine", "Hours")
    jobs = [f"name: Hours\nurl: {URL}/{number}\n" for number in range(3)]
    assert sorted(importing.file("---\n".join(jobs[1:]))) == ["Hours", "hours-2", "hours-3"]
    (scratch.root / "scrapers/hours-3.toml").rename(scratch.root / "scrapers/renamed.toml")
    before = importing.written
    assert importing.file("---\n".join(jobs))["hours-3"]["url"] == f"{URL}/0"
    assert "3 jobs: 1 imported and 2 there already." in importing.text
    assert before.items() < importing.written.items()


@pytest.mark.parametrize("name", ["../../up", "changes", "con", "猫", "2024", '"a\\nurl = 1"', '"\\ud83d"'])
def test_any_name_gives_a_source_that_loads(scratch, importing, name):
    importing.file(f"name: {name}\nurl: {URL}")
    assert [source.url for source in scratch.open().sources()] == [URL]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_windows_saves_it(importing, encoding):
    text = f"---\r\n# Mine\r\nname: Café\r\nurl: {URL}\r\n---\r\n\r\n"
    assert importing.file(text.encode(encoding))["cafe"]["about"] == "Café"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no job"),
        ("display:\n  new: true", "holds no job"),
        (f"url: {URL}\nname: a\nurl: {URL}", "line 3: not valid YAML: a second job starts without"),
        (f"url: {URL}\n\tpassword: hunter2", "line 2: not valid YAML"),
        ("url: \1", "not a text file"),
        ("[" * 5000, "nested too deeply"),
        ("#" * 2_000_001, "the limit of 2 MB"),
        ("- url: a\n" * 10_001, "the limit of 10,000 jobs"),
    ],
    ids=range(8),
)
def test_a_wrong_file_is_refused_with_its_cause(importing, content, message):
    assert importing.file(content) == {}
    assert (importing.status, message in importing.text, "hunter2" in importing.text) == (2, True, False)


def test_the_status_tells_when_nothing_could_be_imported(importing):
    importing.file("command: df -h")
    assert importing.status == 1
