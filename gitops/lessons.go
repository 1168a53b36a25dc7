package gitops

import "io/fs"

// LessonsRef holds what earlier runs have learned.
const LessonsRef = "refs/pullwright/lessons"

// Lessons returns the commit of LessonsRef, or "".
func (r *Repo) Lessons() (string, error) {
	commit, _, err := r.followRef(LessonsRef)
	return commit, err
}

// SaveLessons adds a commit that holds exactly files to LessonsRef. If the ref is not at previous, the error
// matches fs.ErrExist.
func (r *Repo) SaveLessons(previous string, files map[string][]byte, message string) error {
	conflict := errorLike(fs.ErrExist, "another process changed the lessons; try again")
	_, err := r.saveFiles(LessonsRef, []string{previous}, files, message, conflict)
	return err
}
