"""Binary and multiclass classifiers."""
