"""The critical path and the predictions, on constructed traces."""

import sandbox
from traces import Analysis, exchange


class Graph(Analysis):
    def predict(self, *words: str) -> int:
        return self.json("whatif", "app.prv", *words)["predicted_ns"]


class Messages(Graph):
    def test_a_late_sender(self) -> None:
        self.save(exchange())
        self.assertEqual(self.predict(), 3000)
        self.assertEqual(self.predict("--speedup", "solve=2"), 2100)
        self.assertEqual(self.predict("--balance", "solve"), 2400)
        self.assertEqual(self.predict("--network", "ideal"), 2100)
        first = self.json("path", "app.prv")["regions"][0]
        self.assertEqual([first[key] for key in ("name", "location", "rank", "time_ns", "imbalance_ns")],
                         ["solve", "a.c:20", 0, 1800, 600])


if __name__ == "__main__":
    sandbox.main()
