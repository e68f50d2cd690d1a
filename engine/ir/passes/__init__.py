"""Small rewrites that keep the meaning and make the Java read well."""
