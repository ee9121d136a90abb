"""Markdown: CommonMark, with the additions of GitHub."""
