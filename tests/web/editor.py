"""Works the page's binding editor as a user does."""

from playwright.sync_api import expect


def named(within, role, name):
    return within.get_by_role(role, name=name, exact=True)


class Editor:
    def __init__(self, page, control):
        named(page, "button", f"Wire {control.replace('_', ' ')}").click()
        self.dialog = named(page, "dialog", f"Wire p.{control}")
        self.toml = self.field("Binding")
        self.outcome = named(self.dialog, "status", "Outcome")
        self.findings = named(self.dialog, "group", "Findings")
        self.preview = named(self.dialog, "group", "Preview").locator("output")
        expect(self.toml).to_be_visible()

    def field(self, name):
        return self.dialog.get_by_label(name, exact=True)

    def press(self, name):
        named(self.dialog, "button", name).click()

    def choose(self, words, name):
        self.field("Search the sim").fill(words)
        self.press("Search")
        self.field("Matches").get_by_role("button", name=name).first.click()

    def save(self, says="It acts now"):
        self.press("Save to the file")
        expect(self.outcome).to_contain_text(says)
