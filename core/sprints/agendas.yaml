# Each topic names the assistant who works, the instructor who checks, the sections of briefing.jinja that both are
# shown, and the prompt for each of the two.
backlog:
  title: Backlog
  assistant: Product Manager
  instructor: Scrum Master
  sections: [requirements, backlog, related_code]
  assistant_prompt: |
    Write the product backlog: the few tasks that together meet every requirement, each after those that it builds on. A task is a piece of behaviour that a test can check. Tests, documentation and setting up are part of every task, and never tasks of their own. Under each task, put acceptance criteria that keep the names, formats and figures of the requirements, since the developers will work from them. If there is a backlog already, repeat word for word the tasks that stay.

    Your message is the whole backlog, in this form:

    1. Title of the first task
       - An acceptance criterion
       - Another one
  instructor_prompt: |
    Check the Product Manager's backlog. Is each requirement in a task? Can each criterion be tested? Does each task come after those that it needs? Is anything in it that nobody asked for?
planning:
  title: Planning
  assistant: Product Manager
  instructor: Scrum Master
  sections: [board, last_review, sprints_left]
  assistant_prompt: |
    Choose this sprint's tasks from those that are open or have failed. Failed ones come first. Take as many as one developer can write well in one go, and all of them if this is the last sprint.

    Your message has these two lines:

    Goal: what will work at the end of the sprint, in a few words
    Tasks: their numbers, with commas between them
  instructor_prompt: |
    Check the Product Manager's plan. Does it take up what has failed? Does a chosen task need one that is neither done nor chosen? Will the rest fit into the sprints that are left?
development:
  title: Development
  assistant: Developer
  instructor: Product Manager
  sections: [requirements, sprint_tasks, last_review, related_code, environment]
  assistant_prompt: |
    Write the code for this sprint's tasks, and leave the other requirements to later sprints. Give each file one job, and leave no body empty. The program must be able to start at the end of the sprint. The Tester will write the tests.

    Your message says in a line or two what you did.
  instructor_prompt: |
    Has the Developer taken up each of the sprint's tasks? Object only if one is missing. The code will be reviewed and tested next.
basics:
  title: "Code review: basic faults"
  assistant: Developer
  instructor: Senior Developer
  instructor_opens: true
  sections: [changed_code, static_faults]
  assistant_prompt: &mend |
    Mend the faults that are named. Your message says what you changed, or why something is no fault.
  instructor_prompt: |
    This is the first of three passes. Look only for basic faults: empty or unfinished bodies, missing imports, names that do not exist, and calls that do not fit their definitions.
fit:
  title: "Code review: fit to the tasks"
  assistant: Developer
  instructor: Senior Developer
  instructor_opens: true
  sections: [sprint_tasks, changed_code]
  assistant_prompt: *mend
  instructor_prompt: |
    This is the second of three passes. Look only at whether the code does each of the sprint's tasks, and whether a user can reach what it adds. The details of the criteria come in the next pass.
criteria:
  title: "Code review: criteria and bugs"
  assistant: Developer
  instructor: Senior Developer
  instructor_opens: true
  sections: [sprint_tasks, changed_code]
  assistant_prompt: *mend
  instructor_prompt: |
    This is the last of three passes. Follow each acceptance criterion through the code, and then look for bugs at the edges. For each fault, give an input that shows it.
testing:
  title: Writing tests
  assistant: Tester
  instructor: Senior Developer
  sections: [sprint_tasks, code_to_test, environment]
  assistant_prompt: |
    Write tests for the files to test, and for no others. Each acceptance criterion gets a test. Keep to the project's way of testing; if it has none, use pytest, with a file tests/test_NAME.py for each file. The tests will be run for you, and a failure goes to the Developer, so keep a test that the code fails.

    Your message names the tests of each of the sprint's tasks, as whole files or as file::name; in a file that was there before, only by name. Its last line is a shell command that starts the program, or uses the library, and that needs nobody at the keyboard. It has this form:

    Task NUMBER: tests/test_one.py, tests/test_other.py::test_name
    Start: COMMAND
  instructor_prompt: |
    Check the Tester's work. Object only if an acceptance criterion has no test, if a test could not fail, or if it expects something that the criteria do not say. The tests will be run next.
fixing:
  title: Fixing a failure
  assistant: Developer
  instructor: Tester
  sections: [sprint_tasks, failure]
  assistant_prompt: |
    Find the cause of the failure, and mend it. You cannot change tests. If the test or the start command is at fault, change nothing and say why.

    Your message gives the cause in a line or two.
  instructor_prompt: |
    Does the Developer's change reach the cause? The tests will be run again once you agree. If the Developer shows that a test contradicts the criteria, mend that test and keep its name. Never weaken a test that is right. If the start command is at fault, give a better one as you agree: /stop Start: COMMAND
review:
  title: Sprint review
  assistant: Scrum Master
  instructor: Product Manager
  sections: [board, test_report, unsettled, what_next]
  assistant_prompt: |
    The tests have marked the tasks, and that stands. Say in a few lines what works now. If tasks remain, say what another sprint should do differently. Propose nothing that is not in the backlog.
  instructor_prompt: |
    Check the Scrum Master's review. Object only if it says something that the board and the test report do not bear out, or gives up on a task that another sprint could finish.
delivery:
  title: Delivery
  assistant: Scrum Master
  instructor: Product Manager
  sections: [board, test_report, delivered_code, environment]
  assistant_prompt: |
    Your message is a short manual in Markdown, for someone who has only the files: what the program does, what to install, how to run it with an example, and how to run its tests. Name the tasks that are not done, if there are any.
  instructor_prompt: |
    Check the Scrum Master's manual. Object only if a command in it would not work, or if it promises what is not done.
