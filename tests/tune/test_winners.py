"""Who wins, what is measured again, and which kernel is taken afterwards."""

from planted import PlantedTest, config, with_role

SLOW = 20


class Winners(PlantedTest):
    def test_the_fastest_wins_and_is_compared_with_the_fastest_baseline(self):
        baselines = [
            {"name": "slower", "flaw": "none", "delay": 2 * SLOW},
            {"name": "slow", "flaw": "none", "delay": SLOW // 2},
        ]
        self.plant(delays=[SLOW, 0], baselines=baselines)
        ranking = self.tune()
        roles = [row["role"] for row in ranking]
        self.assertEqual(roles, ["winner", "baseline", "finalist", "baseline"])
        self.assertIn("2 loop", self.notices.splitlines()[0])
        self.assertNotIn("beats", self.notices)

        stored = self.winner()
        self.assertEqual((stored["config"], stored["baseline"]), (config(), "slow"))
        self.assertAlmostEqual(stored["time_us"], ranking[0]["time_us"], places=2)
        ratio = ranking[1]["time_us"] / ranking[0]["time_us"]
        self.assertAlmostEqual(ranking[0]["speedup"] / ratio, 1, places=3)
        self.assertAlmostEqual(stored["speedup"] / ratio, 1, places=3)

    def test_a_baseline_that_wins_is_announced(self):
        self.plant(delays=[SLOW], baselines=[{"name": "quick", "flaw": "none", "delay": 0}])
        (winner,) = with_role(self.tune(), "winner")
        self.assertIn("the baseline quick beats every variant", self.notices)
        self.assertLess(winner["speedup"], 1)

    def test_only_new_variants_are_measured(self):
        self.plant(delays=[0, 1])
        self.tune("--variants", 1)
        self.assertEqual(len(self.searched()), 1)
        self.tune()
        self.assertEqual(len(self.searched()), 2)
        self.plant(delays=[0, 1, 2])
        self.assertEqual(len(self.tune()), 3)
        self.assertEqual(self.searched()[2:], [(config(delay=2), "ok")])
        self.tune("--fresh")
        self.assertEqual(len(self.searched()), 6)

    def test_the_shortest_budget_still_gives_a_winner(self):
        self.plant(delays=[0, 1, 2])
        self.tune("--budget", "1ms")
        self.assertEqual(self.searched(), [(config(), "ok")])
        self.assertEqual(self.winner()["config"], config())

    def test_a_narrowed_run_never_displaces_a_faster_winner(self):
        self.plant(delays=[0, SLOW])
        self.tune("--config", "delay=0")
        ranking = self.tune("--config", f"delay={SLOW}")
        self.assertEqual([row["config"] for row in ranking], [config(), config(delay=SLOW)])
        self.assertEqual(self.winner()["config"], config())

    def test_a_stale_winner_stays_only_while_it_is_faster(self):
        self.tune()
        self.plant(delays=[SLOW], edition=1)
        self.assertIsNotNone(self.winner()["stale"])
        self.tune()
        self.assertEqual(self.winner()["config"], config())
        self.assertIn("EDITION = 0", self.command("show")[0]["source"])

    def test_changed_code_is_measured_again_and_can_replace_the_winner(self):
        self.plant(delays=[SLOW])
        self.tune()
        kernel = self.home / "twice/kernel.cuh"
        kernel.write_text(kernel.read_text().replace("1000000LL", "1LL"))
        ranking = self.tune()
        self.assertEqual(len(self.searched()), 2)
        self.assertIn("earlier code", with_role(ranking, "finalist")[0]["note"])
        self.assertIsNone(self.winner()["stale"])

    def test_a_suite_resumes(self):
        suite = self.write("suite.csv", "op,shape\ntwice,4096\n")
        self.tune("--suite", suite)
        runs = "SELECT count(DISTINCT run) FROM measurements"
        self.tune("--suite", suite)
        self.assertIn("tuned already", self.notices)
        self.assertEqual(self.sql(runs), [(1,)])

    def test_tuners_can_share_a_database(self):
        tuners = [self.start("--fresh") for _ in range(8)]
        self.assertEqual([tuner.wait() for tuner in tuners], [0] * 8)
        self.assertEqual(self.searched(), [(config(), "ok")] * 8)
        self.assertEqual(self.winner()["config"], config())

    def test_a_file_that_is_no_database_is_refused_and_left_alone(self):
        self.database.write_text("notes that someone keeps\n" * 100)
        before = self.database.read_bytes()
        self.assertNotEqual(self.autotune(*self.op_flags, status=None).returncode, 0)
        self.assertEqual(self.database.read_bytes(), before)

    def test_a_database_that_cannot_be_created_is_a_clear_error(self):
        folder = self.write("taken", "a file, where a folder should be")
        self.tune("--db", folder / "results.sqlite", status=2)
        self.assertIn(str(folder), self.notices.splitlines()[-1])


class Choices(PlantedTest):
    def shown(self, *flags):
        (row,) = self.command("show", *flags)
        return row["choice"], row["config"], row["time_us"] is not None

    def export(self, *flags, status=0):
        return self.autotune("export", *self.op_flags, *flags, "-o", "-", status=status).stdout

    def export_notices(self, *flags):
        return self.autotune("export", *self.op_flags, *flags, "-o", "-").stderr

    def test_each_fallback_in_turn(self):
        self.plant(delays=[2 * SLOW, SLOW, 0, 999])
        self.assertEqual(self.shown(), ("an untuned default", config(delay=2 * SLOW), False))
        self.export("--exact", status=1)

        self.tune("--config", f"delay=0|{SLOW}|{2 * SLOW}")
        self.assertEqual(self.shown(), ("the winner for this device and problem", config(), True))
        self.export("--exact")

        choice, taken, timed = self.shown("--config", f"delay={SLOW}|{2 * SLOW}")
        self.assertEqual((taken, timed), (config(delay=SLOW), True))
        self.assertIn("fastest measured", choice)
        self.assertEqual(self.shown("--config", "delay=999")[0], "an untuned default")

        choice, taken, timed = self.shown("--shape", 5000)
        self.assertEqual((taken, timed), (config(), False))
        self.assertIn("--shape 4096", choice)
        self.export("--shape", 5000, "--exact", status=1)
        self.assertEqual(self.shown("--arch", "sm_87")[0], "an untuned default")

    def test_code_that_was_found_wrong_is_passed_over_or_announced(self):
        self.plant(flaws=["none", "tiny_wrong"], delays=[0, 1])
        self.tune("--config", "flaw=none")
        self.assertNotIn("WRONG", self.export_notices("--config", "delay=0"))

        # Stored times now belong to earlier code, and today's code for the faster one is wrong.
        self.sql(
            "UPDATE attempts SET hash = 'earlier', config = replace(config, 'none', 'tiny_wrong')"
        )
        self.tune("--config", config("tiny_wrong"))
        self.sql(f"UPDATE attempts SET time_us = 1e-3 WHERE config = '{config('tiny_wrong')}'")
        self.assertEqual(self.shown("--config", "flaw=tiny_wrong")[1], config("tiny_wrong", 1))
        self.assertIn("WRONG RESULTS", self.export_notices("--config", config("tiny_wrong")))

    def test_an_export_is_the_same_however_the_device_is_named(self):
        self.tune()
        name = self.winner()["device"]
        ways = [[], ["--device", 0], ["--device", name], ["--device", name[:-1].lower()]]
        files = {self.export(*way) for way in ways}
        self.assertEqual(len(files), 1)
        self.assertIn(f"--device '{name}'", files.pop())

        self.command("show", "--device", name + "x", status=2)
        self.assertIn(f"did you mean '{name}'", self.notices)
        self.command("show", "--device", 63, status=2)
        self.command("show", "--device", name, "--arch", "sm_87", status=2)
        self.tune("--arch", "sm_87", status=2)


class Verifying(PlantedTest):
    def verdict(self, *flags, status):
        (row,) = self.command("verify", "--op", "twice", *flags, status=status)
        return row["verdict"]

    def test_a_slower_or_wrong_winner_fails_and_is_left_as_it_is(self):
        self.plant(delays=[SLOW])
        self.tune()
        self.assertEqual(self.verdict("--tolerance", "200%", status=0), "ok")

        self.sql("UPDATE picks SET time_us = 100")
        self.assertEqual(self.verdict("--tolerance", "200%", status=1), "slower")
        self.sql("UPDATE programs SET source = replace(source, '2 * x', '3 * x')")
        self.assertEqual(self.verdict(status=1), "wrong")
        self.assertEqual(self.winner()["time_us"], 100)
        self.assertIn("WRONG RESULTS", self.autotune("export", *self.op_flags, "-o", "-").stderr)

    def test_having_nothing_to_verify_is_a_failure(self):
        self.command("verify", "--op", "twice", status=1)
        self.assertIn("no stored winner", self.notices)
