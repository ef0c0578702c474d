"""Tests of the HTML report, and what they share."""
