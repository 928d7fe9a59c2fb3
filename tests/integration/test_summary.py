from support.site import as_json

from scrapewatch.ci.summary import MAX_CHANGES, summary_of
from scrapewatch.history import History


def feed(scratch, site, rows):
    scratch.source(f"""
        url = "{site.url}/"
        format = "json"
        rows = "@"
        key = ["id"]
        fields = {{ id = "id", name = "name" }}
        alerts = [{{ when = "broken" }}]
    """)
    site.routes["/"] = as_json([{"id": key, "name": name} for key, name in rows.items()])
    scratch.run()


def summary(scratch, after=None):
    with History.for_reading(scratch.open().history_file) as history:
        return summary_of(history, after)


def test_scraped_text_stays_inside_its_code_span(scratch, site):
    feed(scratch, site, {"a": "Kettle"})
    feed(scratch, site, {"a": "` @owner <img src=x> [pay](http://x.example)"})
    assert "`Kettle` → `' @owner <img src=x> [pay](http://x.example)`\n" in summary(scratch)


def test_many_changes_are_cut_short_and_counted(scratch, site):
    feed(scratch, site, {f"k{number}": "Kettle" for number in range(100)})
    feed(scratch, site, {f"k{number}": "Kettle" for number in range(100 + MAX_CHANGES + 3)})
    assert summary(scratch).count(": added") == MAX_CHANGES
    assert "and 3 more, in the report" in summary(scratch)


def test_a_failure_is_not_passed_off_as_a_quiet_night(scratch, site):
    scratch.write("scrapewatch.toml", f'channels.chat.webhook = "{site.url}/gone"')
    feed(scratch, site, {"a": "Kettle"})
    scratch.run()
    assert "Nothing moved." in summary(scratch)
    site.routes["/"] = 503
    scratch.run()
    assert "`shop` failed (infra)" in summary(scratch)
    assert "Alerts for `chat` are **waiting**" in summary(scratch)
    assert "Nothing moved" not in summary(scratch)
    assert [summary(scratch, after).count("## Run of") for after in (0, 1, 3)] == [3, 2, 0]
