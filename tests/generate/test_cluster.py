"""examples/tune-on-slurm.sh, with an sbatch that runs each job as it is submitted."""

import json
import subprocess

from generate import NEGATE
from shim import DeviceTest
from support import ROOT

# Like Slurm, it runs a copy of the script, and does not mind a job's failure.
SBATCH = """#!/usr/bin/env bash
echo "$*" >>submitted
tasks=1
for word; do
    case $word in
    --array=1-*) tasks=${word#*1-} ;;
    --output=*) log=${word#*=} ;;
    -*) ;;
    *) break ;;
    esac
    shift
done
cp "$1" spooled
for task in $(seq "$tasks"); do
    [[ $task == "${CANCELLED-}" ]] ||
        SLURM_ARRAY_TASK_ID=$task ./spooled "${@:2}" &>"${log/\\%a/$task}"
done
echo "$((40 + $(wc -l <submitted)));cluster"
"""


class ClusterTest(DeviceTest):
    def setUp(self):
        super().setUp()
        self.write("bin/sbatch", SBATCH).chmod(0o755)
        self.write("op.lua", NEGATE)
        self.write("my suite.csv", "shape\n10\n20\n30\n")
        self.env |= {"PATH": f"{self.home}/bin:{self.env['PATH']}", "AUTOTUNE": str(self.program)}

    def submit(self, *arguments, **variables):
        command = [ROOT / "examples/tune-on-slurm.sh", *arguments]
        command += ["--op-file", "op.lua", "--variants", "1"]
        return subprocess.run(
            command, cwd=self.home, env=self.env | variables, capture_output=True, text=True
        )

    def merged(self):
        sql = "SELECT n FROM runs ORDER BY n"
        done = self.autotune("query", "--db", "a b/results.sqlite", "--sql", sql, "--format=json")
        return [row["n"] for row in json.loads(done.stdout)]

    def test_a_lost_shard_is_reported_and_submitting_again_tunes_only_that(self):
        log = self.home / "a b/merge.log"
        done = self.submit("my suite.csv", "2", "a b", CANCELLED="2")
        self.assertIn("job 41 tunes 2 shards; job 42 then", done.stdout, done.stderr)
        self.assertIn("--dependency=afterany:41 ", (self.home / "submitted").read_text())
        self.assertIn("unfinished shards: 2;", log.read_text())
        self.assertEqual(self.merged(), [10, 30])

        self.submit("my suite.csv", "2", "a b")
        self.assertNotIn("unfinished", log.read_text())
        self.assertEqual(self.merged(), [10, 20, 30])

    def test_nothing_is_submitted_after_a_mistake(self):
        for arguments, variables, message in (
            (["lost.csv", "2", "out"], {}, "cannot read the suite"),
            (["my suite.csv", "0", "out"], {}, "whole number"),
            (["my suite.csv", "2"], {}, "give SUITE SHARDS FOLDER"),
            (["my suite.csv", "2", "out"], {"AUTOTUNE": "./lost"}, "put autotune on PATH"),
        ):
            done = self.submit(*arguments, **variables)
            self.assertEqual(done.returncode, 2)
            self.assertIn(message, done.stderr)
        self.assertFalse((self.home / "submitted").exists())
