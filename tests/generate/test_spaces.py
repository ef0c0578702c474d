"""Listing spaces, and narrowing them with --family and --config."""

import itertools
import math
import os
import subprocess
from random import Random

from generate import NEGATE, OpFileTest, edited

PARAMETERS = '{ name = "blocks", values = { 1, 2, 4 } },'
HOLDS = "return v.threads * v.blocks <= 256 end },"
EUCLID = ["--op", "euclid", "--fp16"]


def with_parameters(levels, *rules):
    """The op, with p0, p1 and so on, and with constraints that are named `rule 0` and so on."""
    parameters = "".join(
        f'{{ name = "p{index}", values = {{ {", ".join(map(str, range(count)))} }} }},'
        for index, count in enumerate(levels)
    )
    constraints = "".join(
        f'{{ name = "rule {index}", holds = function(v) return {rule} end }},'
        for index, rule in enumerate(rules)
    )
    return edited(
        ("{ 32, 64, 128 }", "{ 32 }"),
        (PARAMETERS, PARAMETERS.replace("1, 2, 4", "1") + parameters),
        (HOLDS, HOLDS + constraints),
    )


class SpaceTest(OpFileTest):
    def space(self, *flags):
        """Each family's count of variants, and its parameters' values."""
        families = {}
        for row in self.rows("show", "--space", *flags):
            family = families.setdefault(row["family"], {"variants": row["variants"]})
            family[row["parameter"]] = row["values"]
        return families

    def own(self, *flags):
        return self.space("--op-file", "op.lua", *flags)["loop"]

    def test_config_narrows(self):
        self.assertEqual(self.own(), {"variants": 8, "threads": "32|64|128", "blocks": "1|2|4"})
        for config in ("threads=128|32", " threads = 32 | 128 ,", "threads=32,threads=128"):
            narrowed = self.own("--config", config)
            self.assertEqual(narrowed, {"variants": 5, "threads": "32|128", "blocks": "1|2|4"})

    def test_parameters_that_are_checked_apart_list_what_whole_checks_allow(self):
        flags = ["--op", "knn-dot", "--shape", "900x90000x300", "--k", "600", "--family", "mma"]
        fixed = "tile_m=128,tile_n=128,tile_d=32,threads=128,stages=3,step=16,bundle=1"
        levels = {"warp_m": (16, 64), "refine_threads": (128, 512, 1024), "refine_batch": (2, 4)}
        valid = 0
        for values in itertools.product(*levels.values()):
            config = ",".join(f"{name}={x}" for name, x in zip(levels, values, strict=True))
            shown = self.autotune("show", *flags, "--config", f"{fixed},{config}", status=None)
            valid += shown.returncode == 0
        config = ",".join(f"{name}={'|'.join(map(str, xs))}" for name, xs in levels.items())
        listed = self.space(*flags, "--config", f"{fixed},{config}")["mma"]
        self.assertEqual(listed["variants"], valid)
        self.assertTrue(1 < valid < 12, valid)

    def test_a_family_is_dropped_if_it_lacks_what_is_wanted(self):
        self.assertLessEqual({"wgmma", "fma"}, set(self.space(*EUCLID)))
        self.assertEqual(list(self.space(*EUCLID, "--family", "fma")), ["fma"])
        self.assertEqual(list(self.space(*EUCLID, "--config", "thread-m=8")), ["fma"])
        self.assertNotIn("wgmma", self.space(*EUCLID, "--arch", "sm_80"))

    def test_the_default_family_follows_the_shape(self):
        for shape, family in {
            "6000x6000x2": "direct",
            "6000x6000x32": "mma",
            "64x60000x32": "skinny",
            "65x60000x100": "mma",
            "4x16x500000": "mma",
        }.items():
            (row,) = self.rows("show", *EUCLID, "--shape", shape, "--arch", "sm_80")
            self.assertEqual(row["family"], family, shape)
        self.assertIn("direct", self.space(*EUCLID, "--shape", "6000x6000x32"))

    def test_refusals(self):
        for flags, message in {
            ("--family", "wgma"): "unknown family 'wgma': did you mean 'wgmma'?",
            ("--family", "wgmma", "--arch", "sm_80"): "the family wgmma cannot do --op euclid",
            ("--config", "tile_m"): "'tile_m' is not of that form",
            ("--config", "tile_m="): "is not of that form",
            ("--config", "tile_m=|"): "is not of that form",
            ("--config", "thraeds=256"): "unknown parameter 'thraeds': did you mean 'threads'?",
            ("--config", "tile_m=65"): "unknown tile_m '65': did you mean '64'?",
            ("--config", "thread_m=8,cluster=2"): "no one family has all of --config",
            ("--arch", "sm_70"): "sm_70 is too old",
        }.items():
            with self.subTest(flags):
                self.assertIn(message, self.refusal("show", "--space", *EUCLID, *flags))

    def test_a_stored_config_is_valid_input_and_leaves_one_variant(self):
        for family in self.space(*EUCLID):
            (kernel,) = self.rows("show", *EUCLID, "--family", family)
            flags = [*EUCLID, "--family", family, "--config", kernel["config"]]
            self.assertEqual(self.space(*flags)[family]["variants"], 1)
            self.assertEqual(self.rows("show", *flags)[0]["source"], kernel["source"])

    def test_an_empty_space_names_the_constraint_that_excluded_most(self):
        self.declare(with_parameters([10, 3], "v.p0 >= 2", "v.p0 >= 9", "v.p0 < 9"))
        for flags in ([], ["--space"]):
            said = self.refusal("show", "--op-file", "op.lua", *flags)
            self.assertIn("no variant is valid: 27 of 30 break the rule that rule 1 (", said)

    def test_an_early_rule_does_not_take_the_blame_from_one_that_nothing_keeps(self):
        flags = ["--arch", "sm_86", "--op", "gemm", "--fp16", "--family", "mma", "--config"]
        said = self.refusal("show", *flags, "tile_m=128,tile_n=256,tile_d=64,stages=3,splits=1")
        self.assertRegex(said, r"(\d+) of \1 break the rule that .*shared memory")

    def test_a_rule_may_count_on_those_before_it(self):
        self.declare(with_parameters([6], "v.p0 > 0", "8 // v.p0 > 99"))
        said = self.refusal("show", "--op-file", "op.lua")
        self.assertIn("break the rule that rule 1 (", said)

    def test_an_invalid_default_gives_way_to_the_nearest_valid_variant(self):
        defaults = "defaults = function() return { { p0 = 3, p1 = 2, p2 = 1 } } end, method ="
        text = with_parameters([4, 4, 4], "v.p0 == 1")
        self.declare(edited(("method =", defaults), text=text))
        self.assertEqual(self.shown()["config"], "threads=32,blocks=1,p0=1,p1=2,p2=1")

    def test_counts_agree_with_trying_everything(self):
        """Rules read some parameters, and some of those only now and then."""
        for seed in range(25):
            random = Random(seed)
            levels = [random.randint(1, 4) for _ in range(6)]
            rules = [
                "v.p{} < {} or (v.p{} + v.p{}) % 3 > 0".format(
                    random.randrange(6), random.randint(1, 3), *random.sample(range(6), 2)
                )
                for _ in range(random.randint(1, 3))
            ]
            code = compile(
                " and ".join(f"({rule.replace('v.', '')})" for rule in rules), "", "eval"
            )
            expected = sum(
                eval(code, {f"p{index}": value for index, value in enumerate(point)})
                for point in itertools.product(*map(range, levels))
            )
            self.declare(with_parameters(levels, *rules))
            self.assertEqual(self.own()["variants"], expected, (seed, rules))

    def test_a_rule_that_walks_over_the_values_sees_them_all(self):
        rule = (
            "(function() for key, x in pairs(v) do if key == 'p1' then return x > 0 end end end)()"
        )
        self.declare(with_parameters([2, 4], rule))
        self.assertEqual(self.own()["variants"], 6)

    def test_a_million_configurations_are_listed_within_the_limits(self):
        levels = [10, 10, 10, 10, 10, 11]
        self.declare(with_parameters(levels, "v.p0 + v.p1 + v.p2 + v.p3 + v.p4 + v.p5 > 0"))
        command = [self.program, "show", "--op-file", "op.lua", "--space"]
        with subprocess.Popen(command, cwd=self.home, env=self.env, stdout=subprocess.PIPE) as run:
            self.assertIn(f" {math.prod(levels) - 1} ".encode(), run.stdout.read())
            usage = os.wait4(run.pid, 0)[2]
        self.assertLess(usage.ru_utime + usage.ru_stime, 10)
        self.assertLess(usage.ru_maxrss, 256 * 1024)

    def test_an_op_that_supports_nothing_says_so(self):
        self.declare(NEGATE.replace("method =", "supports = function() return false end, method ="))
        self.assertIn("cannot do --op negate", self.refusal("show", "--op-file", "op.lua"))
