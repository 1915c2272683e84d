# Overrides of the Temporal server's defaults. kdflow needs none.
{}
