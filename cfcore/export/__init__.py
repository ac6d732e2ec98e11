"""Worksheets, workbooks and question banks."""
