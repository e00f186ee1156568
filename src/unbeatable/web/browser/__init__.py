"""This package runs the engine and the auditor with no server, under Pyodide in a Web Worker."""
