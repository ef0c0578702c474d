"""An export's name, its opening comment, and the exports that the repository keeps."""

import shlex
import shutil

from export import SCALE, ExportTest, stated
from support import ROOT

PROBLEM = ["--op", "euclid", "--fp16", "--shape", "70x80x24", "--arch", "sm_86"]


class NameTest(ExportTest):
    def test_the_default_is_the_op_and_the_precision(self):
        self.autotune("export", *SCALE, "--arch", "sm_80")
        source = (self.home / "scale_by_fp32.cu").read_text()
        self.assertIn('extern "C" size_t scale_by_fp32_workspace(int64_t n)', source)

    def test_a_name_that_could_not_compile_is_refused_and_nothing_is_written(self):
        names = ["1st", "a-b", "a b", "a\n", "a;int b", "../a", "é", "_Bool", "%s", "class", "main"]
        for name in [*names, "sqrtf", "norm", "NULL", "INT_MAX", "cudaMalloc"]:
            with self.subTest(name):
                done = self.autotune("export", *PROBLEM, "--name", name, "-o", "x.cu", status=2)
                self.assertRegex(done.stderr, r"\Aautotune: --name .*\n\Z")
                self.assertFalse((self.home / "x.cu").exists())


class CommentTest(ExportTest):
    def test_it_says_what_the_file_is_for(self):
        source = self.export(*PROBLEM)
        self.assertEqual(stated(source, "Problem"), "--op euclid --fp16 --shape 70x80x24")
        self.assertIn("any m, n; specialised to d = 24", stated(source, "Sizes"))
        self.assertEqual(stated(source, "Device"), "sm_86")
        self.assertIn("not timed", stated(source, "Time"))
        self.assertEqual(stated(source, "Licence"), "MIT")
        self.assertNotIn("#line", source.read_text())

    def test_its_command_makes_the_same_file(self):
        source = self.export(*PROBLEM, "--config", "tile_m=32|64")
        command = shlex.split(stated(source, "Made by"))
        self.assertEqual(self.autotune(*command[1:], "-o", "-").stdout, source.read_text())

    def test_only_the_helpers_that_the_plan_needs_are_there(self):
        plain, hopper = (
            self.export(*SCALE, "--arch", "sm_90a", "--family", family, name=family).read_text()
            for family in ("plain", "hopper")
        )
        for text in ("<cuda.h>", "tensor_map", "ClusterDimension", "StreamSerialization"):
            self.assertNotIn(text, plain)
            self.assertIn(text, hopper)
        self.assertNotIn("unused", plain)


class GeneratedTest(ExportTest):
    def regenerate(self, folder):
        self.quietly(ROOT / "scripts/tools/regenerate.sh", self.program, folder)

    def test_make_generated_rewrites_a_source_and_its_header(self):
        source = self.export(*PROBLEM, "--config", "tile_m=32|64")
        right = {path: path.read_text() for path in (source, source.with_suffix(".h"))}
        for path, text in right.items():
            path.write_text(text + "out of date\n")
        self.regenerate(self.home)
        self.assertEqual({path: path.read_text() for path in right}, right)

    def test_the_kept_exports_are_what_the_shipped_results_give(self):
        kept = [*ROOT.glob("generated/*.cu"), *ROOT.glob("generated/*.h")]
        if not kept:
            self.skipTest("generated/ holds no export")
        copies = shutil.copytree(ROOT / "generated", self.home / "generated")
        self.regenerate(copies)
        stale = [path.name for path in kept if path.read_text() != (copies / path.name).read_text()]
        self.assertEqual(stale, [], "run 'make generated'")
