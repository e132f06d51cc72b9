"""No control on the site leads to a dead end."""

import pytest

from support import visit

pytestmark = pytest.mark.xdist_group("site")

# The walk runs inside the page, since hundreds of steps from outside would take minutes.
WALK = """async ({ wander }) => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const view = document.getElementById("view");
  const drawn = () => view.ariaBusy && new Promise((done) => {
    const observer = new MutationObserver(() => view.ariaBusy || done(observer.disconnect()));
    observer.observe(view, { attributes: true });
  });
  document.body.hidden = true;  // Laying out each view would take most of the time.
  const selects = () => all("#controls select").filter((select) => !select.closest("label").hidden);
  const faults = [];
  let steps = 0;
  async function set(select, value, quietly) {
    const step = `${location.search} ${select.name}=${value}`;
    select.value = value;
    select.dispatchEvent(new Event("input", { bubbles: true }));
    await drawn();
    steps += 1;
    const said = document.getElementById("changed").textContent;
    const failed = document.querySelector("#status.notice") || !view.querySelector("table, .action");
    if (failed) faults.push(`${step}: dead end`);
    if (select.value !== value && !said) faults.push(`${step}: not kept`);
    if (quietly && said) faults.push(`${step}: ${said}`);
  }
  const opening = new URLSearchParams(wander.from);
  await drawn();
  for (const select of selects()) {
    const values = [...select.options].map((option) => option.value);
    for (const value of select.name === "table" ? values : new Set([values[0], values[1], values.at(-1)])) {
      await set(select, value, true);
      history.replaceState(null, "", `?${opening}`);
      dispatchEvent(new PopStateEvent("popstate"));
      await drawn();
    }
  }
  let seed = 1;
  const any = (list) => list[(seed = (seed * 48271) % 2147483647) % list.length];
  for (let i = 0; i < wander.steps; i += 1) {
    const select = any(selects());
    await set(select, any(select.options).value, false);
  }
  return { faults, steps };
}"""


def walk(page, site, name, query="", steps=0):
    visit(page, site, f"{name}?{query}")
    found = page.evaluate(WALK, {"wander": {"from": query, "steps": steps}})
    assert found["faults"] == []
    assert found["steps"] > steps


@pytest.mark.parametrize("name", ["compare.html", "browse.html"])
def test_every_control_of_compare_and_browse_leads_on_from_every_opening_view(page, site, name):
    walk(page, site, name, steps=40)
    tables = page.locator("select[name=table] option").evaluate_all("(all) => all.map(({ value }) => value)")
    assert len(tables) == 6
    for table in tables:
        walk(page, site, name, f"table={table}")


def test_every_control_of_every_table_leads_on(page, site):
    tables = {path.name for path in site.glob("*.html")} - {"index.html", "method.html", "compare.html", "browse.html"}
    for name in sorted(tables):
        walk(page, site, name, steps=5)
