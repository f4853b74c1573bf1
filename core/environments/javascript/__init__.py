"""These modules work out how a JavaScript or TypeScript project is installed and tested."""
