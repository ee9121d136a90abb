"""Tables of pairs: TSV, CSV, workbooks and JSON records."""
