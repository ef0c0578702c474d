"""Problem flags: their limits and refusals. test_canonical.c has the round trip."""

from generate import OpFileTest, edited

OPTIONS = """options = { { name = "log" }, { name = "base", values = { "e", "two" } },
    { name = "smallest" } }, dtypes ="""
USE = "// ${problem.options.log} ${problem.options.base} ${problem.options.smallest}\n"


class ProblemTest(OpFileTest):
    def canonical(self, flags):
        return self.rows("show", *flags.split())[0]["problem"]

    def test_spellings_of_one_problem(self):
        for expected, spellings in {
            "--op sqeuclid --fp32 --shape 2000x50000x300": [
                "--op squared_distance",
                "--math auto --out-dtype fp32 --fp 32 --op=sqeuclid --shape 2000X050000×300",
            ],
            "--op dot --fp16 --shape 1x2x3 --out-dtype fp32": [
                "--out_dtype=fp32 --shape 1x2x3 --fp 16 --op dot"
            ],
            "--op topk --fp32 --shape 2000x50000 --k 10 --smallest": ["--smallest --op topk"],
            "--op gemm --fp32 --shape 2048x2048x2048": ["--op matmul --trans nn"],
        }.items():
            for flags in [expected, *spellings]:
                self.assertEqual(self.canonical(flags), expected)

    def test_each_limit_is_allowed_and_one_more_is_not(self):
        for flags, limit in {
            "--op dot --shape {}x1x1": 2**31 - 1,
            "--op dot --shape 1x{}x1": 2**31 - 1,
            "--op dot --shape 1x1x{}": 2**20,
            "--op add --shape {}": 2**40 - 1,
            "--op topk --k {}": 2**16,
        }.items():
            with self.subTest(flags):
                self.assertIn(str(limit), self.canonical(flags.format(limit)))
                for beyond in (limit + 1, 2**64 + 1, 10**400):
                    said = self.refusal("show", *flags.format(beyond).split())
                    self.assertIn(f"the limit is {limit}", said)

    def test_refusals(self):
        for flags, message in {
            "--fp16": "say what to work on with --op",
            "--op euclide": "unknown op 'euclide': did you mean 'euclid'?",
            "--op negate@12345678": "give its --op-file",
            "--op dot --shape 3x4": "--shape is MxNxD for this op, not '3x4'",
            "--op dot --shape 3x4x5x": "--shape is MxNxD",
            "--op dot --shape 3x0x5": "n in --shape must be a whole number from 1 up, not '0'",
            "--op dot --shape 3x-4x5": "not '-4'",
            "--op dot --shape 3x4x1e3": "not '1e3'",
            "--op dot --shape 3xx5": "not ''",
            "--op dot --k 5": "give sizes with --shape",
            "--op topk --k 0": "--k must be a whole number",
            "--op topk --k 1.5": "--k must be a whole number",
            "--op dot --math tf23": "did you mean 'tf32'?",
            "--op euclid --math tf32": "euclid does not take --math tf32",
            "--op dot --fp16 --math ieee": "is for fp32 alone",
            "--op dot --out-dtype fp16": "dot in fp32 cannot give fp16",
            "--op dot --fp64 --out-dtype fp32": "cannot give fp32",
            "--op dot --out-dtype f32": "did you mean 'fp32'?",
            "--op dot --smallest": "dot does not take --smallest",
            "--op dot --trans nt": "dot does not take --trans",
            "--op gemm --trans nx": "unknown --trans 'nx'",
            "--op dot --options log": "dot does not take --options",
            "--op-file op.lua --fp16": "negate does not take --fp16: use fp32",
            "--op-file op.lua --op negat": "did you mean 'negate'?",
        }.items():
            with self.subTest(flags):
                self.assertIn(message, self.refusal("show", *flags.split()))

    def test_a_problem_too_large_for_any_memory(self):
        said = self.refusal("--op", "dot", "--shape", "2147483647x2147483647x1")
        self.assertIn("out would need 1.84e+19 bytes", said)

    def test_an_ops_own_options(self):
        self.declare(edited(("dtypes =", OPTIONS), ('extern "C"', USE + 'extern "C"')))
        for flags, (tail, seen) in {
            ("--options", "base=e,log=no"): ("1000", "false e false"),
            ("--options", "base = two, log"): ("--options log,base=two", "true two false"),
            ("--options", "log=yes", "--smallest"): ("--smallest --options log", "true e true"),
        }.items():
            row = self.shown(*flags)
            self.assertTrue(row["problem"].endswith(tail), row["problem"])
            self.assertIn(f"// {seen}\n", row["source"])
            self.assertEqual(self.shown(*row["problem"].split()), row)
        for options, message in {
            "lg": "unknown option 'lg': did you mean 'log'?",
            "base=tow": "unknown base 'tow': did you mean 'two'?",
            "base": "choices: e, two",
            "log=maybe": "log is yes or no, not 'maybe'",
        }.items():
            self.assertIn(
                message, self.refusal("show", "--op-file", "op.lua", "--options", options)
            )
