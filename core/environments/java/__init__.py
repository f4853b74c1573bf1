"""These are the parts of the ecosystem of Java: its versions, its tools, and how Maven and Gradle download."""
