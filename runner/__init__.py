"""The machinery: campaign, plan, execution, store, tables, report and commands."""
