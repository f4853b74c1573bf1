"""These are the parts of the ecosystem of C and C++: its plans, its tools, and what to do when a build fails."""
