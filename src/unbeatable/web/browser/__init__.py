"""The page with no server: the same engine and auditor, run by Pyodide in a Web Worker."""
