package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/lockstep/lockstep/net/server"
)

func tokenCommand() *cobra.Command {
	var (
		keyFile, role string
		ticket        server.Ticket
		lifetime      time.Duration
	)
	cmd := &cobra.Command{
		Use:   "token --key FILE --player NAME",
		Short: "Print a join token, as a matchmaker would make it",
		Long: `Print a join token for a server that runs with --token-key and the same key.

The token is a JWT signed with HS256, with the claims room, sub (the player),
role and exp. --slot, --local-players and --profile add lockstep_slot,
lockstep_local_players and lockstep_profile.`,
		Example: `  openssl rand -hex 32 > token.key
  lockstep token --key token.key --room final --player p1 > p1.token`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ticket.Spectator = role == "spectator"
			ticket.FixedSlot = cmd.Flags().Changed("slot")
			switch {
			case keyFile == "" || ticket.Player == "":
				return errors.New("--key and --player are required")
			case role != "player" && !ticket.Spectator:
				return fmt.Errorf("--role is player or spectator, not %q", role)
			case cmd.Flags().Changed("local-players") && ticket.LocalPlayers < 1:
				return errors.New("--local-players must be at least 1")
			case lifetime < time.Second:
				return errors.New("--lifetime must be at least 1s")
			}
			key, err := server.ReadKeyFile(keyFile)
			if err != nil {
				return err
			}
			token, err := server.NewToken(key, ticket, time.Now().Add(lifetime))
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), token)
			return err
		},
	}
	f := cmd.Flags()
	f.StringVar(&keyFile, "key", "", "`file` of the key, at least 32 bytes of text")
	f.StringVar(&ticket.Room, "room", "default", "the room to admit to")
	f.StringVar(&ticket.Player, "player", "", "the player's name or id")
	f.StringVar(&role, "role", "player", "player or spectator")
	f.IntVar(&ticket.Slot, "slot", 0, "the player's slot, from 0; by default the room chooses")
	f.IntVar(&ticket.LocalPlayers, "local-players", 0, "players on one machine that the token is good for, in a row from --slot; by default 1")
	f.StringVar(&ticket.Profile, "profile", "", "`text` of up to 4 KiB that the token vouches for, as part of the player's profile")
	f.StringVar(&ticket.Audience, "audience", "", "the claim aud, for a server that runs with --token-audience")
	f.DurationVar(&lifetime, "lifetime", 5*time.Minute, "time until the token expires")
	return cmd
}
