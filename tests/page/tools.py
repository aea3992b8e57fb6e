"""One half of the page, as a user handles it."""

import subprocess


class Tool:
    def __init__(self, page, name):
        self.page, self.name = page, name

    def find(self, selector):
        return self.page.locator(f"#{self.name} {selector}")

    def text(self, selector):
        return self.find(selector).text_content()

    def texts(self, selector):
        return self.find(selector).all_text_contents()

    def settled(self):
        self.find('.results[aria-busy="false"]').wait_for()
        return self

    def paste(self, **texts):
        for editor, text in texts.items():
            self.find(f".{editor} textarea").fill(text)
        self.find(".run").click()
        self.settled()

    def choose(self, example):
        self.find(".examples").select_option(label=example)
        self.settled()

    def run_curl(self, folder, file):
        """Saves the source as the page says, and returns what the page's curl line prints."""
        (folder / file).write_text(self.find(".source textarea").input_value())
        command = ["bash", "-c", self.text(".curl")]
        variables = {"PATH": "/usr/bin", "GRAFT_TOKEN": "secret"}
        return subprocess.check_output(command, cwd=folder, env=variables, text=True)

    def download(self):
        with self.page.expect_download() as started:
            self.find(".download").click()
        return started.value
