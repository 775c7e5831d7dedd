"""The template, style and scripts that are inlined into the web page."""
