package gitea

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/pullwright/pullwright/bot/internal/forge"
)

var loginName = regexp.MustCompile(`^\w[\w.-]*$`)

// CanWrite implements forge.Forge. No one route has the answer. That for a user's permission is open only to
// administrators, and leaves out what a team grants. The list of assignees has every writer, and in an
// organisation also the members of teams that only read. Whoever cannot be shown to be a writer is none.
func (c *Client) CanWrite(ctx context.Context, login string) (bool, error) {
	if !loginName.MatchString(login) {
		return false, nil
	}
	api, what := c.api(ctx), "read the permission of "+login
	var level sdk.AccessMode
	permission, err := call(ctx, c, what, func() (*sdk.CollaboratorPermissionResult, *sdk.Response, error) {
		return api.CollaboratorPermission(c.owner, c.name, login)
	})
	if permission != nil {
		level = permission.Permission
	}
	if err != nil && !hidden(err) || administers(level) {
		return err == nil, err
	}
	assignees, err := call(ctx, c, what, func() ([]*sdk.User, *sdk.Response, error) { return api.GetAssignees(c.owner, c.name) })
	if !slices.ContainsFunc(assignees, func(u *sdk.User) bool { return strings.EqualFold(u.UserName, login) }) {
		return false, err
	}
	teams, err := call(ctx, c, what, func() ([]*sdk.Team, *sdk.Response, error) { return api.GetRepoTeams(c.owner, c.name) })
	if err != nil && !errors.Is(err, errNotOffered) { // a person's repository has no teams
		return false, err
	}
	writing := slices.DeleteFunc(slices.Clone(teams), func(t *sdk.Team) bool { return !administers(t.Permission) && t.UnitsMap["repo.code"] != "write" })
	if len(writing) == len(teams) {
		return true, nil
	}
	for _, team := range writing {
		// Only its members and the organisation's owners may look into a team.
		_, err := call(ctx, c, what, func() (*sdk.User, *sdk.Response, error) { return api.GetTeamMember(team.ID, login) })
		if !hidden(err) {
			return err == nil, err
		}
	}
	if level != sdk.AccessModeWrite {
		return false, nil
	}
	// A team that may write only issues can give this level too.
	collaborators, err := list(ctx, c, what, func(u *sdk.User) int64 { return u.ID }, func(page sdk.ListOptions) ([]*sdk.User, *sdk.Response, error) {
		return api.ListCollaborators(c.owner, c.name, sdk.ListCollaboratorsOptions{ListOptions: page})
	})
	return slices.ContainsFunc(each(collaborators, toUser), func(u forge.User) bool { return strings.EqualFold(u.Login, login) }), err
}

func administers(level sdk.AccessMode) bool {
	return level == sdk.AccessModeAdmin || level == sdk.AccessModeOwner
}
