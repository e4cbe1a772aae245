package notebooks

import "testing"

func TestQuestionsAndPastedRepairs(t *testing.T) { python(t, "questions.py") }
