// The types of tests/conformance/corpus_types.rs, and the small message.

package main

type Search struct {
	Statuses       []Status       `json:"statuses"`
	SearchMetadata SearchMetadata `json:"search_metadata"`
}

type SearchMetadata struct {
	CompletedIn float64 `json:"completed_in"`
	MaxID       uint64  `json:"max_id"`
	MaxIDStr    string  `json:"max_id_str"`
	NextResults string  `json:"next_results"`
	Query       string  `json:"query"`
	RefreshURL  string  `json:"refresh_url"`
	Count       uint32  `json:"count"`
	SinceID     uint64  `json:"since_id"`
	SinceIDStr  string  `json:"since_id_str"`
}

type Status struct {
	Metadata             Metadata `json:"metadata"`
	CreatedAt            string   `json:"created_at"`
	ID                   uint64   `json:"id"`
	IDStr                string   `json:"id_str"`
	Text                 string   `json:"text"`
	Source               string   `json:"source"`
	Truncated            bool     `json:"truncated"`
	InReplyToStatusID    *uint64  `json:"in_reply_to_status_id"`
	InReplyToStatusIDStr *string  `json:"in_reply_to_status_id_str"`
	InReplyToUserID      *uint64  `json:"in_reply_to_user_id"`
	InReplyToUserIDStr   *string  `json:"in_reply_to_user_id_str"`
	InReplyToScreenName  *string  `json:"in_reply_to_screen_name"`
	User                 User     `json:"user"`
	Geo                  *string  `json:"geo"`
	Coordinates          *string  `json:"coordinates"`
	Place                *string  `json:"place"`
	Contributors         *string  `json:"contributors"`
	RetweetedStatus      *Status  `json:"retweeted_status,omitzero"`
	RetweetCount         uint32   `json:"retweet_count"`
	FavoriteCount        uint32   `json:"favorite_count"`
	Entities             Entities `json:"entities"`
	Favorited            bool     `json:"favorited"`
	Retweeted            bool     `json:"retweeted"`
	PossiblySensitive    *bool    `json:"possibly_sensitive,omitzero"`
	Lang                 string   `json:"lang"`
}

type Metadata struct {
	ResultType      string `json:"result_type"`
	ISOLanguageCode string `json:"iso_language_code"`
}

type User struct {
	ID                             uint64       `json:"id"`
	IDStr                          string       `json:"id_str"`
	Name                           string       `json:"name"`
	ScreenName                     string       `json:"screen_name"`
	Location                       string       `json:"location"`
	Description                    string       `json:"description"`
	URL                            *string      `json:"url"`
	Entities                       UserEntities `json:"entities"`
	Protected                      bool         `json:"protected"`
	FollowersCount                 uint32       `json:"followers_count"`
	FriendsCount                   uint32       `json:"friends_count"`
	ListedCount                    uint32       `json:"listed_count"`
	CreatedAt                      string       `json:"created_at"`
	FavouritesCount                uint32       `json:"favourites_count"`
	UTCOffset                      *int32       `json:"utc_offset"`
	TimeZone                       *string      `json:"time_zone"`
	GeoEnabled                     bool         `json:"geo_enabled"`
	Verified                       bool         `json:"verified"`
	StatusesCount                  uint32       `json:"statuses_count"`
	Lang                           string       `json:"lang"`
	ContributorsEnabled            bool         `json:"contributors_enabled"`
	IsTranslator                   bool         `json:"is_translator"`
	IsTranslationEnabled           bool         `json:"is_translation_enabled"`
	ProfileBackgroundColor         string       `json:"profile_background_color"`
	ProfileBackgroundImageURL      string       `json:"profile_background_image_url"`
	ProfileBackgroundImageURLHTTPS string       `json:"profile_background_image_url_https"`
	ProfileBackgroundTile          bool         `json:"profile_background_tile"`
	ProfileImageURL                string       `json:"profile_image_url"`
	ProfileImageURLHTTPS           string       `json:"profile_image_url_https"`
	ProfileBannerURL               *string      `json:"profile_banner_url,omitzero"`
	ProfileLinkColor               string       `json:"profile_link_color"`
	ProfileSidebarBorderColor      string       `json:"profile_sidebar_border_color"`
	ProfileSidebarFillColor        string       `json:"profile_sidebar_fill_color"`
	ProfileTextColor               string       `json:"profile_text_color"`
	ProfileUseBackgroundImage      bool         `json:"profile_use_background_image"`
	DefaultProfile                 bool         `json:"default_profile"`
	DefaultProfileImage            bool         `json:"default_profile_image"`
	Following                      bool         `json:"following"`
	FollowRequestSent              bool         `json:"follow_request_sent"`
	Notifications                  bool         `json:"notifications"`
}

type UserEntities struct {
	URL         *Urls `json:"url,omitzero"`
	Description Urls  `json:"description"`
}

type Urls struct {
	URLs []Url `json:"urls"`
}

type Url struct {
	URL         string    `json:"url"`
	ExpandedURL string    `json:"expanded_url"`
	DisplayURL  string    `json:"display_url"`
	Indices     [2]uint16 `json:"indices"`
}

type Entities struct {
	Hashtags     []Hashtag `json:"hashtags"`
	Symbols      []Hashtag `json:"symbols"`
	URLs         []Url     `json:"urls"`
	UserMentions []Mention `json:"user_mentions"`
	Media        []Media   `json:"media,omitzero"`
}

type Hashtag struct {
	Text    string    `json:"text"`
	Indices [2]uint16 `json:"indices"`
}

type Mention struct {
	ScreenName string    `json:"screen_name"`
	Name       string    `json:"name"`
	ID         uint64    `json:"id"`
	IDStr      string    `json:"id_str"`
	Indices    [2]uint16 `json:"indices"`
}

type Media struct {
	ID                uint64    `json:"id"`
	IDStr             string    `json:"id_str"`
	Indices           [2]uint16 `json:"indices"`
	MediaURL          string    `json:"media_url"`
	MediaURLHTTPS     string    `json:"media_url_https"`
	URL               string    `json:"url"`
	DisplayURL        string    `json:"display_url"`
	ExpandedURL       string    `json:"expanded_url"`
	Type              string    `json:"type"`
	Sizes             Sizes     `json:"sizes"`
	SourceStatusID    *uint64   `json:"source_status_id,omitzero"`
	SourceStatusIDStr *string   `json:"source_status_id_str,omitzero"`
}

type Sizes struct {
	Medium Size `json:"medium"`
	Small  Size `json:"small"`
	Thumb  Size `json:"thumb"`
	Large  Size `json:"large"`
}

type Size struct {
	W      uint16 `json:"w"`
	H      uint16 `json:"h"`
	Resize string `json:"resize"`
}

type Catalog struct {
	AreaNames                map[uint32]string   `json:"areaNames"`
	AudienceSubCategoryNames map[uint32]string   `json:"audienceSubCategoryNames"`
	BlockNames               map[uint32]string   `json:"blockNames"`
	Events                   map[uint32]Event    `json:"events"`
	Performances             []Performance       `json:"performances"`
	SeatCategoryNames        map[uint32]string   `json:"seatCategoryNames"`
	SubTopicNames            map[uint32]string   `json:"subTopicNames"`
	SubjectNames             map[uint32]string   `json:"subjectNames"`
	TopicNames               map[uint32]string   `json:"topicNames"`
	TopicSubTopics           map[uint32][]uint32 `json:"topicSubTopics"`
	VenueNames               map[string]string   `json:"venueNames"`
}

type Event struct {
	Description *string  `json:"description"`
	ID          uint32   `json:"id"`
	Logo        *string  `json:"logo"`
	Name        string   `json:"name"`
	SubTopicIDs []uint32 `json:"subTopicIds"`
	SubjectCode *string  `json:"subjectCode"`
	Subtitle    *string  `json:"subtitle"`
	TopicIDs    []uint32 `json:"topicIds"`
}

type Performance struct {
	EventID        uint32         `json:"eventId"`
	ID             uint32         `json:"id"`
	Logo           *string        `json:"logo"`
	Name           *string        `json:"name"`
	Prices         []Price        `json:"prices"`
	SeatCategories []SeatCategory `json:"seatCategories"`
	SeatMapImage   *string        `json:"seatMapImage"`
	Start          uint64         `json:"start"`
	VenueCode      string         `json:"venueCode"`
}

type Price struct {
	Amount                uint32 `json:"amount"`
	AudienceSubCategoryID uint32 `json:"audienceSubCategoryId"`
	SeatCategoryID        uint32 `json:"seatCategoryId"`
}

type SeatCategory struct {
	Areas          []Area `json:"areas"`
	SeatCategoryID uint32 `json:"seatCategoryId"`
}

type Area struct {
	AreaID   uint32   `json:"areaId"`
	BlockIDs []uint32 `json:"blockIds"`
}

type FeatureCollection struct {
	Type     string    `json:"type"`
	Features []Feature `json:"features"`
}

type Feature struct {
	Type       string     `json:"type"`
	Properties Properties `json:"properties"`
	Geometry   Geometry   `json:"geometry"`
}

type Properties struct {
	Name string `json:"name"`
}

type Geometry struct {
	Type        string         `json:"type"`
	Coordinates [][][2]float64 `json:"coordinates"`
}

type Message struct {
	ID       uint64   `json:"id"`
	User     string   `json:"user"`
	Action   string   `json:"action"`
	Amount   float64  `json:"amount"`
	Quantity uint32   `json:"quantity"`
	Urgent   bool     `json:"urgent"`
	Tags     []string `json:"tags"`
	Note     *string  `json:"note"`
}
