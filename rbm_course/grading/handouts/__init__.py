"""Write what students are given: a sheet, a starter, a notebook and a package to install."""
