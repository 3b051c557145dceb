"""What earlier releases did and wrote, and the tests that hold us to it. Open README.md first."""
