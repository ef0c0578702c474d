"""Runs the examples in the README and docs/ with no GPU, and checks their links.

A page's examples run in order. Its commands get a folder of their own, with the checkout's build/,
db/, examples/ and tuner/, and small arrays that stand for a reader's files.

- Each line of a block that is marked `sh`, or not marked, is a command. One that tunes or verifies
  must get as far as asking for a GPU, and one of `make` must name targets that exist.
- A `python` block that starts with "# Needs" is not run, but its calls must fit our signatures.
- Anything else, such as a command's output, goes in a block with another mark.
"""

import ast
import contextlib
import inspect
import io
import re
import shlex
import subprocess
import unittest
from types import SimpleNamespace

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

import autotune
from shim import hide_gpu
from support import ROOT, ProgramTest

hide_gpu()
PAGES = {
    path: path.read_text(encoding="utf-8")
    for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
}
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
# These take long or need Slurm. Other tests and .ci/installs run their like.
NOT_RUN = re.compile(r"nvcc |pip |\S*python\S* tests/run|.*(build/shim|tune-on-slurm|~/tuned)")
RECIPES_PAGE = ROOT / "docs/recipes.md"
OPENING, *SECTIONS = PAGES[RECIPES_PAGE].split("\n## ")
RECIPES = {section.partition("\n")[0]: section for section in SECTIONS if "```python" in section}


def examples(text):
    """Each command and each block of Python, with its language."""
    for language, block in BLOCK.findall(text):
        if language == "python":
            yield language, block
        elif language in ("sh", ""):
            yield from (("sh", line) for line in block.replace("\\\n", "").splitlines())


def check_calls(code):
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Call) and re.fullmatch(r"autotune\.\w+", ast.unparse(node.func)):
            signature = inspect.signature(getattr(autotune, node.func.attr))
            signature.bind(*node.args, **{word.arg: word.value for word in node.keywords})


def run_python(code, names):
    if code.startswith("# Needs"):
        check_calls(code)
    else:
        with contextlib.redirect_stdout(io.StringIO()):
            exec(code, names)


def follow(*titles):
    names = {}
    for text in (OPENING, *(RECIPES[title] for title in titles)):
        for _, code in examples(text):
            run_python(code, names)
    return SimpleNamespace(**names)


def anchors(text):
    """What GitHub makes of a page's headings."""
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Examples(ProgramTest):
    def enter_folder(self, name):
        self.home = self.database.parent / name
        self.home.mkdir()
        for folder in ("build", "db", "examples", "tuner"):
            (self.home / folder).symlink_to(ROOT / folder)
        random = np.random.default_rng(0)
        # Whole numbers, so that a search of bytes takes them too.
        for stem, rows in ("queries", 4), ("corpus", 200), ("codes", 200):
            np.save(self.home / stem, np.float32(random.integers(256, size=(rows, 16))))
        self.write("rows.txt", "3\n5\n8\n")

    def check_tuning(self, arguments):
        refusal = self.autotune(*arguments, "--require-gpu", status=1).stderr
        self.assertIn("no NVIDIA device", refusal)

    def check_make(self, arguments):
        files = [ROOT / "Makefile", *ROOT.glob("scripts/tools/*.mk"), *ROOT.glob("tests/*/*.mk")]
        rules = "\n".join(file.read_text() for file in files)
        for target in arguments:
            if "=" not in target:
                self.assertRegex(rules, rf"(?m)^{re.escape(target)}[: ]", target)

    def run_command(self, line):
        program, *arguments = shlex.split(line, comments=True)
        command = arguments[0] if program == "autotune" else ""
        if program == "make":
            self.check_make(arguments)
        elif command in ("tune", "--op", "--op-file", "--suite"):
            self.check_tuning(arguments)
        elif command == "verify":
            self.assertIn("no NVIDIA device", self.autotune(*arguments, status=1).stderr)
        elif not NOT_RUN.match(line):
            env = self.env | {"PATH": f"{self.program.parent}:{self.env['PATH']}"}
            result = subprocess.run(
                line, shell=True, cwd=self.home, env=env, capture_output=True, check=False
            )
            self.assertEqual(result.returncode, 0, result.stderr.decode())

    def test_they_run(self):
        for page in sorted(PAGES.keys() - {RECIPES_PAGE}):
            self.enter_folder(page.stem)
            names = {}
            for language, code in examples(PAGES[page]):
                with self.subTest(page=page.name, example=code):
                    if language == "python":
                        run_python(code, names)
                    else:
                        self.run_command(code)

    def test_run_prints_what_its_page_shows(self):
        (_, command), (_, output), *_ = BLOCK.findall(PAGES[ROOT / "docs/run.md"])
        self.enter_folder("run")
        self.assertEqual(self.autotune(*command.split()[1:]).stdout, output)

    def test_each_page_opens_with_one(self):
        for page in PAGES.keys() - {ROOT / "docs/performance.md"}:
            self.assertTrue(list(examples(PAGES[page].split("\n## ")[0])), page.name)


class Links(unittest.TestCase):
    def test_each_leads_to_a_file_and_a_heading(self):
        for page, text in PAGES.items():
            prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", text))
            for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page.name, link=f"{name}#{anchor}"):
                    target = (page.parent / name).resolve() if name else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(PAGES[target]))

    def test_the_readme_lists_every_page(self):
        table = PAGES[ROOT / "README.md"].split("\n## The manual")[1]
        listed = set(re.findall(r"\(docs/(.*?)\)", table))
        self.assertEqual(listed, {page.name for page in ROOT.glob("docs/*.md")})

    def test_the_code_names_only_pages_that_exist(self):
        folders = ["Makefile", "examples", "python", "scripts", "templates", "tests", "tuner"]
        command = ["grep", "-rIohE", r"docs/[a-z]+\.md", *folders]
        for name in set(subprocess.check_output(command, cwd=ROOT, text=True).split()):
            self.assertIn(ROOT / name, PAGES.keys())


class Recipes(unittest.TestCase):
    def test_every_recipe_has_a_test(self):
        for title in RECIPES:
            self.assertTrue(hasattr(self, "test_" + re.sub(r"\W", "_", title.lower())), title)

    def test_semantic_search_with_a_filter(self):
        it = follow("Semantic search with a filter")
        similarities = np.where(it.year >= 2020, 1 - cdist(it.queries, it.vectors, "cosine"), -1)
        assert_array_equal(it.rows, np.argsort(-similarities)[:, :10])
        assert_allclose(it.similarities, np.take_along_axis(similarities, it.rows, 1), atol=1e-5)

    def test_finding_near_duplicates(self):
        it = follow("Finding near-duplicates")
        self.assertEqual(it.pairs.tolist(), [[row, 2990 + row] for row in range(10)])
        assert_array_equal(it.unique, it.vectors[:2990])

    def test_a_knn_graph(self):
        it = follow("A kNN graph")
        distances = cdist(it.vectors[:50], it.vectors)
        np.fill_diagonal(distances, np.inf)
        nearest = distances <= np.sort(distances)[:, 14:15]
        assert_allclose(it.graph[:50].toarray(), np.where(nearest, distances, 0), 1e-5)

    def test_clustering(self):
        it = follow("Clustering")
        self.assertEqual(len(set(zip(it.topic[:2990], it.labels[:2990], strict=True))), 20)
        assert_array_equal(it.labels[it.typical], np.arange(20))
        assert_array_equal(it.new_labels, it.labels[:5])
