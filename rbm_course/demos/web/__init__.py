"""The template, style and scripts that `pages` puts together."""
