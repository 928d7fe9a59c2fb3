"""docs/tutorial.md, followed to the letter in an empty folder."""

import os
import shlex

from support.mailbox import mail_server
from support.manual import examples


def blocks(language):
    return [each.text for each in examples() if (each.page, each.language) == ("tutorial.md", language)]


def test_the_tutorial_ends_in_one_email(scratch):
    add, start_mail_server, nights = blocks("sh")
    source, settings = blocks("toml")
    (printed,) = blocks("text")
    environ = dict(os.environ)

    def follow(lines):
        for program, *arguments in map(shlex.split, lines.splitlines()):
            if program == "export":
                environ.update(argument.split("=", 1) for argument in arguments)
            else:
                done = scratch.cli(*arguments, env=environ)
                assert (program, done.returncode, done.stderr) == ("scrapewatch", 0, "")

    follow(add)
    assert (scratch.root / "scrapers/copper-kettle.toml").read_text("utf-8") == source
    scratch.write("scrapewatch.toml", settings)
    with mail_server() as mailbox:
        address = start_mail_server.split()[-1]
        follow(nights.replace(address, f"127.0.0.1:{mailbox.port}"))

    (message,) = mailbox.messages
    assert f"Subject: {message['Subject']}\n\n{message.get_content()}" == printed
    report = (scratch.root / "public/index.html").read_text("utf-8")
    assert "is at or below the target of 80 GBP" in report
    assert "Sent to me" in report
