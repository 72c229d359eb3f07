// Package pairing lets a stranger in, once an owner has approved their code.
//
// A code only names a request, and grants nothing to whoever knows it. What
// strangers can make the gateway store and send is bounded for each channel.
package pairing

import (
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/width"

	"goalpost/channels"
	"goalpost/dispatch/access"
	"goalpost/dispatch/approvals"
	"goalpost/dispatch/outbox"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
	"goalpost/store"
)

const (
	lifetime = time.Hour
	// quietFor is the least time between two answers to one stranger, and between
	// two refusals on a channel whose lobby is full.
	quietFor   = 5 * time.Minute
	maxWaiting = 30

	maxMeteredCards, meteredPeriod = 10, 7 * 24 * time.Hour
)

// Kind marks the approvals that [Door.Resolve] takes.
const Kind approvals.Kind = "pairing"

// The answers to a request.
const (
	AsMember = approvals.Choice(access.Member)
	AsOwner  = approvals.Choice(access.Owner)
	Deny     = approvals.Choice("deny")
)

// Code is what a stranger is given, to show to an owner.
type Code string

// Visitor is a stranger who has asked.
type Visitor struct {
	Person   channels.Person  `json:"person"`
	Where    channels.Address `json:"where"`
	Code     Code             `json:"code"`
	Approval approvals.ID     `json:"approval"`
	Expires  time.Time        `json:"expires"`
	Told     time.Time        `json:"told"`
	// Denied visitors stay until they expire, so that they cannot ask again at once.
	Denied bool `json:"denied,omitempty"`
}

// lobby is one record, so that its limit holds when strangers come all at once.
type lobby struct {
	Visitors []Visitor `json:"visitors"`
	Refused  time.Time `json:"refused,omitzero"`
}

const lobbies store.Table[channels.Name, lobby] = "lobby"

func openLobby(tx *store.Tx, channel channels.Name) lobby {
	l, _ := lobbies.Get(tx, channel)
	l.Visitors = slices.DeleteFunc(l.Visitors, func(v Visitor) bool { return !tx.Now().Before(v.Expires) })
	return l
}

// Door takes and settles requests to be let in.
type Door struct {
	Language i18n.Language
	Rules    access.Rules
	Channels map[channels.Name]channels.Channel
	Desk     approvals.Desk
}

// Knock answers a stranger's message.
func (d Door) Knock(tx *store.Tx, who channels.Person, where channels.Address) {
	l := openLobby(tx, who.Channel)
	i := slices.IndexFunc(l.Visitors, func(v Visitor) bool { return v.Person.ID == who.ID })
	if i < 0 && len(l.Visitors) < maxWaiting {
		i, l.Visitors = len(l.Visitors), append(l.Visitors, d.askOwners(tx, who, where))
	}
	if i >= 0 && l.Visitors[i].Where.Group && !where.Group {
		// Someone who was given the code in a group gets it once more in private.
		l.Visitors[i].Where, l.Visitors[i].Told = where, time.Time{}
	}
	switch {
	case i < 0 && tx.Now().Sub(l.Refused) >= quietFor:
		l.Refused = tx.Now()
		outbox.Say(tx, where, channels.Say(d.Language, i18n.PairingBusy))
	case i >= 0 && !l.Visitors[i].Denied && tx.Now().Sub(l.Visitors[i].Told) >= quietFor:
		l.Visitors[i].Told = tx.Now()
		outbox.Say(tx, where, channels.Say(d.Language, i18n.PairingCode, l.Visitors[i].Code))
	default:
		return
	}
	lobbies.Put(tx, who.Channel, l)
}

func (d Door) askOwners(tx *store.Tx, who channels.Person, where channels.Address) Visitor {
	v := Visitor{Person: who, Where: where, Code: Code(strings.ToUpper(text.Random(8))), Expires: tx.Now().Add(lifetime)}
	request := approvals.Request{
		Kind: Kind, Subject: string(v.Code), Expires: v.Expires,
		Text: channels.Say(d.Language, i18n.PairingCard, who.Name, who.Account(), v.Code),
		Options: []approvals.Option{
			{Choice: AsMember, Label: d.Language.Text(i18n.ButtonAllow)},
			{Choice: Deny, Label: d.Language.Text(i18n.ButtonDeny)},
			{Choice: AsOwner, Label: d.Language.Text(i18n.ButtonMakeOwner)},
		},
	}
	if where.Group {
		request.Text = channels.Paragraphs(request.Text, channels.Say(d.Language, i18n.PairingGroup, where.Chat))
	}
	for name, channel := range d.Channels {
		direct, ok := channel.(channels.DirectMessenger)
		for _, owner := range d.Rules.Owners(tx, name) {
			if ok && (!channel.Capabilities().Metered || spendCard(tx, name)) {
				request.Cards = append(request.Cards, direct.Direct(owner))
			}
		}
	}
	v.Approval = d.Desk.Open(tx, request).ID
	return v
}

// meteredCards holds when each of a channel's latest cards was sent.
const meteredCards store.Table[channels.Name, []time.Time] = "pairing-cards"

// spendCard keeps strangers from using up a channel's quota through its owners.
func spendCard(tx *store.Tx, channel channels.Name) (allowed bool) {
	sent, _ := meteredCards.Get(tx, channel)
	sent = slices.DeleteFunc(sent, func(at time.Time) bool { return tx.Now().Sub(at) >= meteredPeriod })
	if allowed = len(sent) < maxMeteredCards; allowed {
		meteredCards.Put(tx, channel, append(sent, tx.Now()))
	}
	return allowed
}

// Resolve carries out the decision on a request of this package's Kind.
func (d Door) Resolve(tx *store.Tx, r approvals.Request) {
	v, found := d.find(tx, Code(r.Subject))
	if !found {
		return // its channel is no longer configured
	}
	l := openLobby(tx, v.Person.Channel)
	l.Visitors = slices.DeleteFunc(l.Visitors, func(other Visitor) bool { return other.Code == v.Code })
	if v.Denied = r.Decision.Choice == Deny; v.Denied {
		l.Visitors = append(l.Visitors, v)
	} else {
		access.Give(tx, access.Grant{Person: v.Person, Role: access.Role(r.Decision.Choice), By: r.Decision.By.Account(), At: tx.Now()})
	}
	lobbies.Put(tx, v.Person.Channel, l)
	answer := channels.Say(d.Language, i18n.PairingDenied, v.Person.Name)
	if welcome, ok := map[approvals.Choice]i18n.Phrase{AsMember: i18n.PairedMember, AsOwner: i18n.PairedOwner}[r.Decision.Choice]; ok {
		answer = channels.Say(d.Language, welcome, v.Person.Name, d.Channels[v.Person.Channel].Capabilities().HelpCommand())
	}
	outbox.Say(tx, v.Where, answer)
}

// Decide answers a request by its code, as its button would. With no choice
// given, a channel's first person becomes its owner and later ones members.
func (d Door) Decide(tx *store.Tx, typed string, choice approvals.Choice, by access.Actor) (_ channels.Person, _ approvals.Choice, ok bool) {
	v, found := d.find(tx, Code(strings.ToUpper(strings.TrimSpace(width.Fold.String(typed)))))
	if !found {
		return channels.Person{}, "", false
	}
	if choice == "" {
		choice = AsMember
		if len(d.Rules.Owners(tx, v.Person.Channel)) == 0 {
			choice = AsOwner
		}
	}
	_, decided := d.Desk.Answer(tx, v.Approval, choice, by)
	if decided != nil {
		d.Resolve(tx, *decided)
	}
	return v.Person, choice, decided != nil
}

// Waiting returns the strangers whose requests are open.
func (d Door) Waiting(tx *store.Tx) (waiting []Visitor) {
	for _, name := range slices.Sorted(maps.Keys(d.Channels)) {
		waiting = append(waiting, openLobby(tx, name).Visitors...)
	}
	return slices.DeleteFunc(waiting, func(v Visitor) bool { return v.Denied })
}

func (d Door) find(tx *store.Tx, code Code) (Visitor, bool) {
	for _, v := range d.Waiting(tx) {
		if v.Code == code {
			return v, true
		}
	}
	return Visitor{}, false
}
