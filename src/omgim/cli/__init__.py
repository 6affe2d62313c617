"""The command line: it parses arguments and prints results. The logic is in the other folders."""
