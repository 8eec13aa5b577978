"""The template, style and scripts that `page.py` puts together."""
