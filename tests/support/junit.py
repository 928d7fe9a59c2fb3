"""JUnit XML in pytest's form, for the cases that need no real failure."""

from xml.sax.saxutils import escape, quoteattr


def case(name="test_it", failure=None, *, module="tests.unit.test_x", text="", skipped=False, **properties):
    listed = "".join(f"<property name={quoteattr(k)} value={quoteattr(v)}/>" for k, v in properties.items())
    outcome = "<skipped/>" if skipped else ""
    if failure is not None:
        outcome = f"<failure message={quoteattr(failure)}>{escape(text)}</failure>"
    return (
        f"<testcase classname={quoteattr(module)} name={quoteattr(name)} time='0.5'>"
        f"<properties>{listed}</properties>{outcome}</testcase>"
    )


def report(*cases):
    return f"<testsuites><testsuite>{''.join(cases)}</testsuite></testsuites>".encode()
