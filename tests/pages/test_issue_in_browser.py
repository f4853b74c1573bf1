"""The Issue page, with the real worker."""

from playwright.sync_api import expect

from core.runs import Stage
from tests.support.browser import approve, click, fill
from tests.support.runs import by_hand, calc_setup, run_until

ISSUE = "It rounds\n\n```python\nfrom calc.ops import half\nhalf(3)\n```\n"


def test_a_result_is_confirmed_and_a_draft_of_the_example_outlives_a_look_at_another_page(page, server, home):
    run = by_hand(run_until(home, Stage.ISSUE, setup=calc_setup(home).but(issue=ISSUE)))
    page.goto(f"{server.url}/issue?run={run.id}")
    click(page, "Run the example")
    click(page, "This is the bug")
    expect(page.locator("tr", has_text="half(3)")).to_contain_text("the bug")

    click(page, "Edit the example")
    script = "from calc.ops import half\nhalf(4)\n# reported: 3\n"
    fill(page, "The script", script)
    page.get_by_role("link", name="History").filter(visible=True).click()
    expect(page.get_by_text("Confirmed as the bug: half(3) → 1")).to_be_visible()
    page.locator('.st-key-steps a[href*="issue"]').click()
    expect(page.get_by_label("The script", exact=True)).to_have_value(script)
    approve(page, "tree")
    expect(page.get_by_text("before you pay for patches")).to_be_visible()
