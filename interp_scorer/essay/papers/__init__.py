"""The two published methods, MSSF and the discourse model, and the features that they need."""
