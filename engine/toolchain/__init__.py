"""The programs that procport runs: database servers, the JDK and Maven."""
