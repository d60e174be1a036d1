"""Runs `traceprv view`, and decodes its answers."""

import http.client
import json
import subprocess
import urllib.parse

import sandbox


class Viewer:
    def __init__(self, test, *words, env=None):
        self.process = subprocess.Popen(words, cwd=test.folder, text=True, stdout=subprocess.PIPE,
                                        stderr=subprocess.PIPE,
                                        env={**sandbox.ENVIRONMENT, **(env or {})})
        test.addCleanup(self.stop)
        self.address = self.process.stdout.readline().strip()
        test.assertTrue(self.address, self.address or self.process.stderr.read())
        parts = urllib.parse.urlsplit(self.address)
        self.port, self.prefix, self.said = parts.port, parts.path, ""

    def stop(self):
        """Returns the exit status."""
        if self.process.returncode is None:
            self.process.terminate()
            self.said = self.process.communicate(timeout=60)[1]
        return self.process.returncode

    def request(self, path, method="GET", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, path, headers=headers)
            response = connection.getresponse()
            return response.status, response.read(), response.headers
        finally:
            connection.close()

    def ask(self, name, **parameters):
        """A parameter named `start` is sent as `from`."""
        query = urllib.parse.urlencode({key.replace("start", "from"): value for key, value in parameters.items()})
        status, body, _ = self.request(f"{self.prefix}{name}?{query}")
        assert status == 200, (status, body, name, query)
        return body

    def picture(self, view, start, to, columns, rows, first_row=0, lanes=512, **more):
        """Adds `cells`: for each lane, a list of (first column, last column + 1, begins, {index of a value: time})."""
        head, _, body = self.ask("picture", view=view, start=start, to=to, columns=columns, firstRow=first_row,
                                 rows=rows,
                                 lanes=lanes, **more).partition(b"\n")
        picture, numbers = json.loads(head), varints(body)
        picture["cells"] = [list(cells(numbers, len(picture["edges"]) - 1)) for _ in range(picture["lanes"])]
        assert next(numbers, None) is None
        return picture


def varints(data):
    number = shift = 0
    for byte in data:
        number, shift = number | (byte & 127) << shift, shift + 7
        if byte < 128:
            yield number
            number = shift = 0


def cells(numbers, columns):
    column = 0
    while column < columns:
        length, begins = divmod(next(numbers), 2)
        yield column, column + length, bool(begins), {next(numbers): next(numbers) for _ in range(next(numbers))}
        column += length
