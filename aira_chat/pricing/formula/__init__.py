"""The spreadsheet formula language, evaluated over numbers or over normal forms."""
