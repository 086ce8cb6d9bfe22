package link

// Change is a kind of write to a link.
type Change string

// The kinds.
const (
	WasCreated Change = "created"
	WasChanged Change = "changed"
	WasDeleted Change = "deleted"
	// WasFlagged means that Web Risk has flagged the link, or the operator taken it down.
	WasFlagged Change = "flagged"
)

// ChangeSince returns the kind of write that makes l of before.
func (l *Link) ChangeSince(before *Link) Change {
	switch {
	case before.Version == 0 && !l.Erased:
		return WasCreated
	case l.Erased || before.DeletedAt.IsZero() && !l.DeletedAt.IsZero():
		return WasDeleted
	case l.TakenDownAt.After(before.TakenDownAt), l.FlaggedAt.After(before.FlaggedAt):
		return WasFlagged
	}
	return WasChanged
}
