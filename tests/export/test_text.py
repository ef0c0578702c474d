"""An export's name, its opening comment, and the exports that the repository keeps."""

import re
import shlex
import shutil

from export import HERE, SCALE, ExportTest, stated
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

    def test_its_command_names_the_templates_that_were_replaced(self):
        tile = (ROOT / "templates/gemm/tile.cuh").read_text()
        self.write("own/gemm/tile.cuh", tile + "constexpr int PLANTED = 1;\n")
        source = self.export(*PROBLEM, "--family", "mma", "--templates", "own")
        command = shlex.split(stated(source, "Made by"))
        self.assertIn("PLANTED", self.autotune(*command[1:], "-o", "-").stdout)

    def test_a_file_that_is_replaced_keeps_its_permissions(self):
        self.export(*PROBLEM).chmod(0o600)
        self.assertEqual(self.export(*PROBLEM).stat().st_mode & 0o777, 0o600)

    def test_only_the_helpers_that_the_plan_needs_are_there(self):
        plain, hopper = (
            self.export(*SCALE, "--arch", "sm_90a", "--family", family, name=family).read_text()
            for family in ("plain", "hopper")
        )
        for text in ("<cuda.h>", "tensor_map", "ClusterDimension", "StreamSerialization"):
            self.assertNotIn(text, plain)
            self.assertIn(text, hopper)
        self.assertNotIn("unused", plain)


class ReadingOrderTest(ExportTest):
    def test_the_interface_comes_before_any_other_code(self):
        source = self.export(*PROBLEM).read_text()
        code = [line for line in source.splitlines() if line and not line.startswith(("//", "#"))]
        self.assertEqual(
            code[0], 'extern "C" size_t subject_workspace(int64_t m, int64_t n, int64_t d);'
        )
        self.assertRegex(code[1], r'^extern "C" cudaError_t subject\(const void \*a, ')

    def test_launches_and_tensor_maps_label_their_arguments(self):
        source = self.export(*SCALE, "--arch", "sm_90a", "--family", "hopper").read_text()
        for call in [
            "kernels::tiles, {/*grid_x=*/2 * queue.sm_count, /*grid_y=*/3, /*threads=*/128, "
            "/*shared_bytes=*/100000, /*cluster=*/2, /*overlap=*/1}, source, narrow(",
            "/*element=*/4, /*columns=*/n, /*rows=*/3, /*pitch=*/n * 4, /*box_columns=*/16, "
            "/*box_rows=*/2, /*swizzle=*/64);",
        ]:
            self.assertIn(call, " ".join(source.split()))

    def test_a_label_is_the_parameters_name_or_is_left_out(self):
        folder = shutil.copytree(HERE / "scale", self.home / "scale")
        template = (folder / "scale.cu").read_text()
        for declared, labels in {
            "long long big, int small": ["big", "small"],
            "long long, unsigned int": [],
            "const Wide, std::int32_t": [],
            "Pair<int, 2> *__restrict__ big, /* a, b */ int small[N] // c, d\n": ["big", "small"],
            "Wide *__restrict__, int small": ["small"],
            "Wide big MORE": ["big", "more"],
            "Wide big UNKNOWN(a, b)": [],
            "\n#if 1\nWide big\n#endif\n, int small": [],
        }.items():
            with self.subTest(declared):
                edited = template.replace("note(long long, int)", f"note({declared})")
                (folder / "scale.cu").write_text("#define MORE , \\\n int more\n" + edited)
                flags = ["--op-file", folder / "scale.lua", "--arch", "sm_80", "--family", "plain"]
                passed = re.search(r"::note,[^}]*}([^;]*)", self.export(*flags).read_text())[1]
                self.assertEqual(re.findall(r"/\*(\w+)=\*/", passed), labels)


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
