"""docs/tutorial.md, followed to the letter in an empty folder."""

import os
import shlex

from support.editor import User, serving_editor
from support.mailbox import mail_server
from support.manual import examples


def blocks(language):
    return [each.text for each in examples() if (each.page, each.language) == ("tutorial.md", language)]


def set_up_by_clicking(user):
    user.press("kettle")
    user.save("copper-kettle")
    user.press("Add an alert")
    user.page.get_by_label("Target").fill("80")
    user.press("Save")
    user.page.get_by_role("link", name="Project", exact=True).click()
    user.press("Email")
    for label, text in {"Title": "Kitchen", "Name": "me", "To": "you@example.org"}.items():
        user.page.get_by_label(label, exact=True).fill(text)
    user.press("Save")
    user.page.get_by_text("Wrote scrapewatch.toml").wait_for()


def test_the_tutorial_ends_in_one_email(page, scratch):
    _, start_mail_server, nights = blocks("sh")
    (source,) = blocks("toml")
    (printed,) = blocks("text")
    environ = dict(os.environ)

    def follow(lines):
        for program, *arguments in map(shlex.split, lines.splitlines()):
            if program == "export":
                environ.update(argument.split("=", 1) for argument in arguments)
            else:
                done = scratch.cli(*arguments, env=environ)
                assert (program, done.returncode, done.stderr) == ("scrapewatch", 0, "")

    with serving_editor(scratch) as editor:
        set_up_by_clicking(User(page, editor, scratch))
    assert (scratch.root / "scrapers/copper-kettle.toml").read_text("utf-8") == source
    with mail_server() as mailbox:
        address = start_mail_server.split()[-1]
        follow(nights.replace(address, f"127.0.0.1:{mailbox.port}"))

    (message,) = mailbox.messages
    assert f"Subject: {message['Subject']}\n\n{message.get_content()}" == printed
    report = (scratch.root / "public/index.html").read_text("utf-8")
    assert "is at or below the target of 80 GBP" in report
    assert "Sent to me" in report
