"""The manual's reference pages agree with the tables, and its links lead somewhere. UPDATE=1 rewrites the pages."""

import json
import os
import re

import sandbox


def table(*rows):
    lines = ["| " + " | ".join(str(cell).replace("|", "\\|") for cell in row) + " |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]]) + "\n"


class Manual(sandbox.Sandbox):
    def assert_table(self, page, expected):
        """Finds the page's table by its first line."""
        path = sandbox.ROOT / "doc" / page
        pattern = re.compile(re.escape(expected.split("\n")[0]) + r"\n(?:\|.*\n)*")
        if os.environ.get("UPDATE"):
            path.write_text(pattern.sub(lambda _: expected, path.read_text()))
        self.assertEqual(pattern.search(path.read_text())[0], expected)

    def test_settings(self):
        settings = json.loads(self.command("traceprv", "settings", "--format", "json").stdout)
        rows = [(f"`{row['name']}`", row["default"], f"{row['help']} Takes {row['takes']}.") for row in settings]
        self.assert_table("settings.md", table(("Setting", "Default", "Meaning"), *rows))

    def test_event_types_and_states(self):
        def rows(name, macro):
            text = (sandbox.ROOT / "events" / name).read_text()
            return sorted((int(n), label) for n, label in re.findall(rf'^{macro}\(\w+,\s*(\d+),\s*"(.*?)"', text, re.M))

        self.assert_table("trace.md", table(("Type", "Label"), *rows("types.def", "EVENT_TYPE")))
        self.assert_table("trace.md", table(("State", "Label"), *rows("states.def", "STATE")))

    def test_links(self):
        pages = [sandbox.ROOT / "README.md", *(sandbox.ROOT / "doc").glob("*.md")]
        for page in pages:
            for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
                path = page.parent / target if target else page
                self.assertTrue(path.exists(), f"{page.name}: {target}")
                if anchor:
                    headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.M)
                    self.assertIn(anchor, [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings], page)
        for page in pages[1:]:
            self.assertIn(f"(doc/{page.name})", pages[0].read_text())


if __name__ == "__main__":
    sandbox.main()
