package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"
)

const markFormat = 1

// State is what the user has decided about a finding.
type State string

// The states.
const (
	Unmarked  State = "open"
	Reported  State = "reported"
	Duplicate State = "duplicate"
	Invalid   State = "invalid"
)

// States lists every state.
var States = []State{Unmarked, Reported, Duplicate, Invalid}

// Mark is the user's word on a finding, or the campaign's that it is a duplicate.
type Mark struct {
	State State `json:"state"`
	// URL is where the bug was reported.
	URL string `json:"url,omitempty"`
	// Of is the ID of the finding that a duplicate repeats.
	Of   string    `json:"of,omitempty"`
	Note string    `json:"note,omitempty"`
	When time.Time `json:"when,omitzero"`
}

// Dismissed reports whether the finding is not to be counted or filed.
func (m Mark) Dismissed() bool { return m.State == Duplicate || m.State == Invalid }

func (m Mark) String() string {
	switch {
	case m.State == Duplicate && m.Of+m.URL != "":
		return "duplicate of " + cmp.Or(m.Of, m.URL)
	case m.URL != "":
		return string(m.State) + " at " + m.URL
	}
	return string(cmp.Or(m.State, Unmarked))
}

type storedMark struct {
	Format int `json:"format"`
	Mark
}

// SetMark marks the finding in dir. It is safe while a campaign runs.
func SetMark(dir string, mark Mark) error {
	if _, _, err := readStored(dir); err != nil {
		return err
	}
	if err := mark.check(dir); err != nil {
		return err
	}
	if err := replaceFile(filepath.Join(dir, markFile), storedMark{markFormat, mark}); err != nil {
		return fmt.Errorf("cannot mark the finding in %s: %w", dir, err)
	}
	return nil
}

func (m Mark) check(dir string) error {
	if m.State == Reported && m.URL == "" {
		return errors.New("a reported finding needs the URL of its report")
	}
	if m.URL != "" {
		if u, err := url.Parse(m.URL); err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
			return fmt.Errorf("%q is not a web address; give one that starts with https://", m.URL)
		}
	}
	if m.Of == "" {
		return nil
	}
	other := filepath.Join(dir, "..", m.Of)
	if !IsFinding(other) {
		return fmt.Errorf("there is no finding %q beside %s; give the ID or the URL of the bug that it repeats", m.Of, dir)
	}
	if within(filepath.Join(dir, findingFile), other) {
		return errors.New("a finding cannot be a duplicate of itself")
	}
	return nil
}

func (s storedFinding) readMark(dir string) error {
	path := filepath.Join(dir, markFile)
	stored := storedMark{Mark: Mark{State: Unmarked}}
	data, err := os.ReadFile(path)
	if err == nil {
		err = decodeVersioned(path, data, markFormat, &stored)
	} else if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	s.Mark = stored.Mark
	return err
}
