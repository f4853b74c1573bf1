votes: These three patches all put 1.10 after 1.9. What does each make of 2.0 and 1.10?
reproduction: >-
  This test checks the issue's one example. To make it stronger, press Edit, and add the line
  assert update_for("1.10", ["2.0"]) == "2.0"
tests: >-
  With the reproduction test as it came, every group is marked "Fixes it", though two of them would never offer 2.0
  after 1.10. Go back to Reproduction, and make the test say so.
decision: >-
  "Fixes it" means that a test of the bug passes and no other test objects. With weak tests the votes decide, and here
  they choose a wrong patch.
