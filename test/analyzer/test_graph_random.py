"""Predictions, paths and waits of random programs equal those of their simulation. SEEDS gives a longer run."""

import os
import random
from collections import Counter

import sandbox
from random_program import REGIONS, Run
from traces import Analysis

SEEDS = range(int(os.environ.get("SEEDS", 15)))


class RandomPrograms(Analysis):
    def predict(self, *words: str) -> int:
        return self.json("whatif", "app.prv", *words)["predicted_ns"]

    def test_predictions(self) -> None:
        for seed in SEEDS:
            with self.subTest(seed=seed):
                run = Run(seed)
                self.save(run.trace)
                self.assertEqual(self.predict(), run.runtime)
                self.assertEqual(self.predict("--speedup", "solve=2"), Run(seed, halved="solve").runtime)

    def test_path_and_waits(self) -> None:
        for seed in SEEDS:
            with self.subTest(seed=seed):
                run = Run(seed)
                self.save(run.trace)
                path = self.json("path", "app.prv")
                times = {row["name"]: row["time_ns"] for row in path["regions"] if row["name"] in REGIONS}
                self.assertEqual(times, run.path)
                self.assertEqual(sum(row["time_ns"] for row in path["ranks"]), run.runtime)

                found, waits = self.json("path", "app.prv", "--waits"), Counter[str]()
                for row in found["waits"]:
                    waits[row["wait"]] += row["time_ns"]
                self.assertEqual(waits, +run.waits)
                self.assertAlmostEqual(sum(row["time_ns"] for row in found["causes"]), waits.total(), delta=100)

    def test_ideal_network(self) -> None:
        for seed in SEEDS:
            with self.subTest(seed=seed):
                self.save(Run(seed).trace)
                self.assertEqual(self.predict("--network", "ideal"), Run(seed, ideal=True).runtime)

    def test_latency(self) -> None:
        for seed in SEEDS:
            with self.subTest(seed=seed):
                run = Run(seed, latency=1000)
                self.save(run.trace)
                self.assertEqual(self.predict("--latency", "3ms"), Run(seed, latency=3_000_000).runtime)
                tolerated = self.json("whatif", "app.prv")["tolerated_latency_ns"]
                self.assertAlmostEqual(Run(seed, latency=tolerated).runtime / run.runtime, 1.05, delta=0.0002)

    def test_windows(self) -> None:
        for seed in SEEDS:
            with self.subTest(seed=seed):
                run = Run(seed)
                self.save(run.trace)
                start, end = sorted(random.Random(seed).sample(range(run.runtime), 2))
                window = "--from", f"{start}ns", "--to", f"{end}ns"
                self.assertEqual(self.predict(*window), end - start)
                self.assertLessEqual(self.predict(*window, "--speedup", "solve=2"), end - start)
                steps = self.csv("path", "app.prv", *window)
                self.assertEqual(sum(int(row["time_ns"]) for row in steps), end - start)


if __name__ == "__main__":
    sandbox.main()
